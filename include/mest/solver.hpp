// A solver moves the parameters x of a Problem to the minimum of its objective. It knows neither
// the model nor the loss, and it does not decide whether it has converged: Problem::judge does.
// To add one, derive from Solver and call register_solver().
#pragma once

#include <mest/loss.hpp>
#include <mest/views.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mest {

/// Which second derivatives a pass over the rows should bring back.
enum class Curvature : std::uint8_t {
  none,
  pooled,      ///< Every row gets the mean curvature in the coefficients: as cheap as a gradient.
  reweighted,  ///< Each row gets its IRLS weight, psi(u) / u, as its curvature in the coefficients.
  exact,
  /// The exact one to a few digits, which are enough to steer by, at half the cost on many columns.
  /// Where nothing would be saved, a pass brings back the exact one.
  rough,
  /// For a kink. A row gets its exact curvature where the last such pass foretold its slope, and
  /// more, up to twice its IRLS weight, where it did not.
  primal_dual,
};

struct Evaluation {
  double objective = 0;  ///< Infinite outside the loss's domain.
  std::vector<double> gradient;
  Curvature curvature = Curvature::none;
  std::vector<double> hessian;  ///< Square and symmetric; empty for Curvature::none.
  /// A large step in each parameter: the scale for a coefficient, and 1 for the others.
  std::vector<double> units;
  /// The spread of the rows' own curvatures, over their mean. At 0 the pooled Hessian is exact.
  double unevenness = 0;
  /// These shapes leave the loss flat about 0 and with no kink. Smoothing would only move its
  /// walls.
  bool kink_has_gone = false;

  double objective_rounding = 0;  ///< Objectives that differ by less cannot be told apart.
  /// sqrt(g' H^-1 g / information) is the distance to the optimum that tolerances refer to.
  double information = 0;
  double distance_rounding = 0;  ///< The distance that rounding alone can cause.
};

struct Verdict {
  bool converged = false;
  /// The Newton step in standardised residuals (root mean square) or, for a piecewise-linear loss,
  /// the relative duality gap.
  double distance = 0;
};

/// The exact solution of a piecewise-linear problem in which only a band of rows may change sign.
struct BandStep {
  bool bounded = false;  ///< False if the band is too narrow to hold a minimum.
  std::vector<double> step;
  bool at_optimum = false;  ///< The step gains nothing beyond rounding: x is already optimal.
};

/// What decides whether a solver can take a problem.
struct Structure {
  Traits traits;
  bool joint = false;      ///< A scale or shapes must move together with the coefficients.
  bool nonlinear = false;  ///< In the coefficients.
};

/// x holds the coefficients, then the parameters of the log scale and the shapes where these are
/// estimated jointly. The coefficients are those of orthonormalised columns, so the problem is well
/// conditioned whatever the data's units.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual Index rows() const = 0;
  [[nodiscard]] virtual Index size() const = 0;
  [[nodiscard]] virtual Index coefficients() const = 0;
  [[nodiscard]] virtual Structure structure() const = 0;
  [[nodiscard]] virtual const Loss& loss() const = 0;
  [[nodiscard]] virtual std::span<const double> lower_bounds() const = 0;
  [[nodiscard]] virtual std::span<const double> upper_bounds() const = 0;

  /// One pass over the rows, unless the last pass gave the answer. Valid until the next call.
  virtual const Evaluation& evaluate(std::span<const double> x, Curvature curvature) = 0;
  /// The |u| that this share of the rows did not exceed in the last pass.
  [[nodiscard]] virtual double residual_quantile(double share) const = 0;

  /// Rounds a kink at u = 0 off over this width in u. 0 restores the loss itself.
  virtual void set_smoothing(double width) = 0;
  /// The width to start with, which is less where x is known to be near the optimum.
  [[nodiscard]] virtual double first_smoothing() const = 0;
  /// The width below which smoothing is lost in the tolerance.
  [[nodiscard]] virtual double finest_smoothing() const = 0;

  /// The one test of convergence. It is of the loss itself, whatever the smoothing.
  virtual Verdict judge(std::span<const double> x) = 0;
  [[nodiscard]] virtual double tolerance() const = 0;
  /// What judge() evaluates: a solver that ends on such a pass saves it one.
  [[nodiscard]] virtual Curvature judged_curvature() const = 0;

  /// Call after each iteration. False means stop: the iterations are spent, or the scale collapsed.
  virtual bool report_iteration(std::span<const double> x) = 0;

  /// The least-squares point, from the factorisation that orthonormalised the columns. Unless the
  /// loss is quadratic, it may have only a few digits.
  [[nodiscard]] virtual std::span<const double> least_squares() const = 0;
  /// For a piecewise-linear loss: solves on about `band_rows` rows that lie nearest the fit x.
  virtual BandStep solve_band(std::span<const double> x, Index band_rows) = 0;
};

/// Solvers keep no state: one object serves every fit, on any thread.
class Solver {
 public:
  virtual ~Solver() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;

  /// Why it cannot take such a problem, worded to follow "cannot fit LOSS, ".
  [[nodiscard]] virtual std::optional<std::string> refusal(const Structure& /*structure*/) const {
    return std::nullopt;
  }
  /// `auto` takes the solver that bids highest among those that do not refuse.
  [[nodiscard]] virtual int bid(const Problem& /*problem*/) const { return 0; }

  /// Moves x from the start towards the minimum.
  virtual void minimise(Problem& problem, std::vector<double>& x) const = 0;
};

}  // namespace mest
