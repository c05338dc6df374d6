// The end of a profile interval is where the likelihood's contour reaches furthest in the
// parameter's direction. Where the likelihood is nearly quadratic, Newton's method finds that point
// in a pass or two (Venzon and Moolgavkar, 1988), with no fit at each trial value.
#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/problem/objective.hpp"

#include <optional>

namespace mest {

class ContourNewton {
 public:
  /// The fit's own objective is asked only about the best point, so its residuals are kept.
  ContourNewton(Objective& fitted, const Solution& best, double critical_root);

  /// How far direction' x rises from the best fit to the contour. Nothing where the likelihood is
  /// too far from quadratic to be sure.
  std::optional<double> reach(const Vector& direction);

 private:
  struct Quadratic {
    std::vector<Index> free;
    Cholesky factor;
    Vector slope;  // The gradient, in coordinates where the Hessian is the identity.
    double objective;
  };

  static std::optional<Quadratic> quadratic_at(Objective& objective, std::span<const double> x);

  const Options options_;
  Objective objective_;
  const Solution& best_;
  double contour_;
  std::optional<Quadratic> at_best_;
};

}  // namespace mest
