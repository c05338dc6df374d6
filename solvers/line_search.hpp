#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

#include <optional>

namespace mest {

enum class Demand : std::uint8_t {
  wolfe,  ///< A decrease, and a slope that has flattened.
  decrease,
};

struct Step {
  std::vector<double> x;
  double length;  ///< As a multiple of the direction.
  int trials;
};

/// Searches along a direction of descent, within the bounds, for a point that meets the demand.
/// Each trial is a pass with this curvature or, where that is dear, the first alone. Nothing, if no
/// step gains anything.
std::optional<Step> search_line(Problem& problem, std::span<const double> x, const Evaluation& here,
                                const Vector& direction, Curvature curvature,
                                Demand demand = Demand::wolfe);

}  // namespace mest
