// Which noise model do the data have, and which solver finds its fit soonest?
//
//     const auto ranking = mest::compare(table, "y ~ x");  // Every noise model, by AIC.
//     const mest::Fit& best = ranking.fits.front().fit;
//     std::cout << summary(mest::compare(table, "y ~ x", {Gaussian{}, Huber{}}, {}, 10));
//     std::cout << summary(mest::race(table, "y ~ x", StudentT{}));
#pragma once

#include <mest/figure.hpp>
#include <mest/fit.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace mest {

/// A loss or a solver that gave no converged fit.
struct Skipped {
  std::string name;
  std::string reason;
};

/// How a loss did on rows that it was not fitted to. Each is a mean over the rows.
struct HeldOut {
  Figure log_likelihood;  ///< NaN for a robust loss.
  Figure root_mean_squared_error;
  Figure mean_absolute_error;
  std::string failure = {};  ///< Why there are no figures, if the fit to some fold failed.
};

struct RankedFit {
  Fit fit;
  /// AIC less the best AIC, and exp(-delta / 2) as a share of its sum. NaN for a robust loss.
  double delta_aic = Estimate::absent;
  double akaike_weight = Estimate::absent;
  HeldOut held_out = {};
};

struct Comparison {
  /// The fits that converged, the best first.
  std::vector<RankedFit> fits;
  std::vector<Skipped> skipped;
  /// "aic" or, where folds let a robust loss take part, "mean_absolute_error". Without folds a
  /// robust loss has no rank, and comes last.
  std::string ranked_by = "aic";
  int folds = 0;
  std::vector<std::string> warnings = {};
};

/// Fits each loss to the same rows. With no losses, it tries every registered noise model. With
/// 2 or more `folds`, which Options::seed draws, it also cross-validates. A loss that fails is
/// skipped; data or options that no loss could take throw InputError.
Comparison compare(const Table& table, std::string_view formula, std::vector<Loss> losses = {},
                   const Options& options = {}, int folds = 0);

/// Where a solver stood after one iteration.
struct TracePoint {
  int iteration = 0;
  int passes = 0;
  double seconds = 0;
  /// Of the loss itself, with no smoothing. Where the scale is no parameter of the search, it is
  /// taken at the final scale. So it is one function for every solver and iteration.
  double objective = 0;
  double gap = 0;  ///< The objective less the best that any solver ended on.
};

struct SolverRun {
  Fit fit;  ///< It names the solver, and says whether it converged.
  /// From the table to the estimates, without their standard errors.
  double seconds = 0;
  int iterations = 0;
  int passes = 0;
  double gap = 0;  ///< Its objective less the best.
  /// The largest difference from the coefficients with the best objective, in standard errors.
  double distance = 0;
  /// Where several starts are tried, they follow one another here. The answer comes last.
  std::vector<TracePoint> trace = {};
};

struct Race {
  /// Those that converged, the fastest first, and then those that did not.
  std::vector<SolverRun> runs;
  /// The solvers that cannot take the problem.
  std::vector<Skipped> skipped;
};

/// Runs each solver from the same start to the same test of convergence. With no `solvers`, it runs
/// every registered one. Options::solver is ignored.
Race race(const Table& table, std::string_view formula, const Loss& loss,
          const Options& options = {}, std::vector<std::string> solvers = {});

/// Tables for people.
std::string summary(const Comparison& comparison);
std::string summary(const Race& race);
/// What `mest compare --json` prints.
std::string to_json(const Comparison& comparison, double seconds_reading = 0);
std::string to_json(const Race& race, double seconds_reading = 0);

}  // namespace mest
