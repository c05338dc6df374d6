#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// Up to this many rows, a coefficient can rest on a handful, and a profile can have rival maxima.
inline constexpr Index most_profiled_rows = 500;

/// Where an interval ends: at this root of the deviance.
struct Contour {
  const Solution& best;
  double critical_root;
  bool hard_edge;  ///< A shape's limit has left the density with a wall.
};

/// Follows the best fit, which is `estimate` in the statement's coordinates, with one parameter
/// pinned. Gives its value on the contour, or an infinity if its bound comes first.
double profile_end(const Statement& statement, const Contour& contour,
                   const std::vector<double>& estimate, Index parameter, double first_step);

}  // namespace mest
