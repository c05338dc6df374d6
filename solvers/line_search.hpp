#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

#include <optional>

namespace mest {

/// The objective at `to` less that at `from`. Near the optimum, or beside a huge outlier, the
/// difference is lost in rounding; then the gradients give it, by the trapezoid rule.
double objective_change(const Evaluation& from, const Evaluation& to, const Vector& step);

struct Step {
  std::vector<double> x;
  double length;  ///< As a multiple of the direction.
};

/// Searches along a direction of descent, within the bounds, for a point that meets Wolfe's
/// conditions. Each trial is a pass with this curvature. Nothing, if no step gains anything.
std::optional<Step> search_line(Problem& problem, std::span<const double> x, const Evaluation& here,
                                const Vector& direction, Curvature curvature);

}  // namespace mest
