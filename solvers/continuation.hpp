#pragma once

#include <mest/solver.hpp>

#include <functional>
#include <vector>

namespace mest {

/// Minimises a smooth objective from x, in place. It stops within the distance `rough` or, if that
/// is 0, when the framework's test passes. It returns false if the framework told it to stop.
using SmoothMinimiser = std::function<bool(double rough)>;

/// Lets a method for smooth losses reach the optimum of a loss with a kink, by solving for narrower
/// and narrower smoothings of it. For a smooth loss it just calls the method.
void follow_smoothing(Problem& problem, std::vector<double>& x, const SmoothMinimiser& minimise);

}  // namespace mest
