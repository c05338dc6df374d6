// A Monte Carlo study: draw data from a known truth many times, and see how each estimator does.
//
//     const mest::Study study{.sizes = {50, 200},
//                             .coefficients = {1, 2},
//                             .noise = {Gaussian{}, Loss(StudentT{}).with("df", 3)},
//                             .estimators = {{Gaussian{}}, {Huber{}}, {MyLoss{}}}};
//     std::cout << summary(mest::simulate(study));
//
// or mest::simulate(mest::read_study("study.toml")). Every figure but time depends on the study
// alone, whatever the number of threads or processes and however often it was interrupted.
#pragma once

#include <mest/figure.hpp>
#include <mest/loss.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mest {

/// How the predictors x1, x2, ... are drawn. Each has mean 0 and variance 1.
struct StudyDesign {
  enum class Law : std::uint8_t { normal, uniform };

  Law law = Law::normal;
  double correlation = 0;  ///< Between each pair of predictors, from 0 up to 1.
  bool intercept = true;
  bool fixed = false;  ///< The same predictors serve every replication.
};

struct Contamination {
  enum class Kind : std::uint8_t {
    none,
    outliers,  ///< A `share` of the responses is raised by `size` times the scale.
    leverage,  ///< In a `share` of the rows, x1 is recorded as `size` more than it was.
    uneven,    ///< Each row's scale is multiplied by exp(size * x1).
  };

  Kind kind = Kind::none;
  double share = 0;
  double size = 0;

  /// "none", "outliers(share=0.1, size=10)" or "uneven(size=0.5)".
  [[nodiscard]] std::string label() const;
};

struct StudyEstimator {
  Loss loss;
  std::string name = {};  ///< By default, the loss's label and whatever else is set here.
  /// It is given each row's true precision as a weight.
  bool true_weights = false;
  /// As in Options. The scale model may use x1, x2 and so on.
  std::string scale_model = {};
  std::string covariance = "auto";
  std::string solver = "auto";

  [[nodiscard]] std::string label() const;
};

/// y = X coefficients + scale * u, for each size, each noise model of u and each contamination.
struct Study {
  std::string title = {};
  std::vector<Index> sizes = {};
  StudyDesign design = {};
  std::vector<double> coefficients = {};  ///< The intercept first.
  double scale = 1;
  std::vector<Loss> noise = {};  ///< With every shape fixed.
  std::vector<Contamination> contamination = {Contamination{}};
  /// All see the same data. Efficiency is relative to the first.
  std::vector<StudyEstimator> estimators = {};
  Index replications = 1000;
  double level = 0.95;
  std::uint64_t seed = 1;
};

/// Both throw InputError, naming the line and the key. A loss's own file is looked for beside the
/// study's file or, for text, in `directory`.
Study read_study(const std::filesystem::path& path);
Study parse_study(std::string_view toml, const std::string& source = "study",
                  const std::filesystem::path& directory = {});

/// A short text that changes with anything that decides a replication's figures. So it ignores
/// the title, the estimators' names and the number of replications.
std::string fingerprint(const Study& study);

/// How well one coefficient was estimated, over the fits that converged, with Monte Carlo errors.
struct CoefficientFigures {
  std::string name;
  double truth = 0;
  Figure bias = {};
  Figure rmse = {};
  /// The first estimator's mean squared error over this one's, where both converged.
  Figure efficiency = {};
  Figure coverage = {};  ///< A fit that gives no interval does not cover.
  Figure width = {};     ///< The mean, of the intervals that were given.
};

/// One estimator on one kind of data.
struct StudyCell {
  Index size = 0;
  std::string noise;
  std::string contamination;
  std::string estimator;
  Index failures = 0;
  std::string first_failure = {};  ///< Its reason.
  Figure seconds = {};             ///< For one fit with its intervals.
  std::vector<CoefficientFigures> coefficients = {};
};

struct StudyResult {
  Study study;
  /// By size, then noise, then contamination, then estimator, each in the study's order.
  std::vector<StudyCell> cells;
};

/// Processes that run one study together, such as MPI's ranks. Each gets the whole result.
/// If simulate() throws in one of them, the caller must end the others.
struct Cluster {
  int rank = 0;
  int size = 1;
  /// Takes this process's message, and returns those of all, in order of rank.
  std::function<std::vector<std::string>(const std::string&)> exchange = {};
};

struct SimulateOptions {
  int threads = 0;  ///< 0 takes every core.
  /// A file that keeps the work done so far. If it exists, the study goes on from there; it may
  /// by then ask for more replications. Only rank 0 touches it.
  std::filesystem::path checkpoint = {};
  /// Called on the caller's thread a few times a second, with the number of data sets that are
  /// done. It may throw to stop the study, which first saves the checkpoint.
  std::function<void(Index done, Index total)> on_progress = {};
  Cluster cluster = {};
};

/// Throws InputError if the study makes no sense. A fit that fails is counted.
StudyResult simulate(const Study& study, const SimulateOptions& options = {});

/// Tables for people.
std::string summary(const StudyResult& result);
/// What `mest simulate --json` prints.
std::string to_json(const StudyResult& result);
/// One row for each cell and coefficient.
std::string to_csv(const StudyResult& result);

}  // namespace mest
