// Only rows near the fit can change sign on the way to the optimum of a piecewise-linear loss. The
// others add a linear term. The dual solution on that band, with the others' slopes, is feasible
// for the whole problem, so it bounds the optimum whether or not the band was wide enough.
#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

/// Evaluates the objective, and gives the rows with the least |u| / sqrt(1 + relative leverage).
std::vector<Index> rows_near_fit(Objective& objective, std::span<const double> x, Index wanted,
                                 Curvature curvature);

struct BandSolution {
  Vector step;
  /// The objective at x less the dual bound. Infinite if the band gave no bound.
  double gap = infinity;
  /// What the gap is measured against: the objective, less the share of any gross outliers.
  double allowance = 0;
  double rounding = 0;  ///< The gap that rounding alone can cause.
};

/// The band has at least a few rows for each coefficient, and every row that lies on the fit.
BandSolution solve_on_band(Objective& objective, std::span<const double> x, Index band_rows);

}  // namespace mest
