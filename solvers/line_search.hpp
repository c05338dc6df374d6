#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

#include <optional>

namespace mest {

/// In scales, as a root mean square over the rows.
inline constexpr double largest_redescending_step = 0.25;

struct Step {
  std::vector<double> x;
  double length;  ///< As a multiple of the direction.
};

/// Searches along a direction of descent, within the bounds, for a point that meets Wolfe's
/// conditions. Each trial is a pass with this curvature. Nothing, if no step gains anything.
std::optional<Step> search_line(Problem& problem, std::span<const double> x, const Evaluation& here,
                                const Vector& direction, Curvature curvature);

}  // namespace mest
