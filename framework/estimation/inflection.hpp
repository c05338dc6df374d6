#pragma once

#include "framework/estimation/solution.hpp"

namespace mest {

/// A mapped shape beyond this is near its limit.
inline constexpr double near_limit = 4;

/// As run_solver(), but it goes on past a point of inflection in a shape, such as the skew normal
/// has at 0. The gradient vanishes there, and the tolerance leaves enough curvature to pass the
/// test.
Solution run_past_inflections(Objective& objective, const Solver& solver, std::vector<double> x);

}  // namespace mest
