#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

struct Leads {
  /// One for each interior maximum that turns up, the best first.
  std::vector<std::vector<double>> maxima;
  /// Where a symmetric loss's lone shape has none, a start on its way to the best limit.
  std::optional<std::vector<double>> towards_limit;
};

/// Starts for a likelihood, from fits of the location, the scale and the shapes alone to so many of
/// the residuals at x.
Leads pilot_starts(const Objective& whole, const Solver& solver, const std::vector<double>& x,
                   Index rows, double first_scale);

}  // namespace mest
