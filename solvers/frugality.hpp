#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"
#include "solvers/line_search.hpp"

namespace mest {

double columns_per_row(const Problem& problem);
/// How far the pooled Hessian is from the exact one, relatively.
double pooling_error(const Problem& problem);
/// The most that a step changes the log scale or a mapped shape.
double joint_size(const Problem& problem, const Vector& step);

/// Chooses what each pass of a descent should bring back. The exact Hessian costs as much as
/// several gradients, and on many columns as dozens, so it is bought only where it saves more.
class Frugality {
 public:
  /// With `reweighted`, every pass brings back the weights of IRLS.
  Frugality(const Problem& problem, bool reweighted);

  /// For a descent that starts, or starts again.
  [[nodiscard]] Curvature fresh() const;
  /// After a line search fails: first the pooled Hessian goes, and then the rough one.
  void distrust();

  /// For the step from a point at this distance. If `judged`, the framework tests where it ends.
  Curvature next(const Evaluation& here, const Vector& step, double distance, double goal,
                 bool judged);
  /// By what factor a distance should beat the goal before the framework's test is worth a pass.
  [[nodiscard]] double caution(Curvature at_hand, bool judged) const;
  /// Counts a step's passes. If it shows that the pooled Hessian misleads, gives what to use
  /// instead.
  std::optional<Curvature> after(const Step& step, bool was_pooled);

 private:
  enum class Pooling : std::uint8_t { in_use, outgrown, misleading };

  [[nodiscard]] Curvature hessian() const;
  [[nodiscard]] bool exact_pays(double distance, double goal) const;

  const Problem& problem_;
  bool reweighted_;
  double exact_cost_;  // In passes for a gradient.
  bool always_exact_;
  Pooling pooling_ = Pooling::in_use;
  double rate_;  // At which the distance falls, in the present metric.
  double last_distance_ = infinity;
  int setbacks_ = 0;
  int bought_ = 0;  // Hessians.
  int spent_ = 0;   // Passes since the last exact Hessian.
};

}  // namespace mest
