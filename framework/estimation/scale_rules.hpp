// The ways in which the scale is found. Each runs the solver as often as it needs.
#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/estimation/start.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// For a quadratic or piecewise-linear loss the coefficients do not depend on the scale, which then
/// has a closed form. `sum_of_squares` is that of the least-squares point, if it is known
/// precisely.
Solution solve_then_scale(Objective& objective, const Solver& solver, const Start& start,
                          std::optional<double> sum_of_squares);

/// The fixed point of scale = median|r| / 0.6745.
Solution solve_at_median_scale(Objective& objective, const Solver& solver, const Starts& starts);

/// The MM estimate: the start is taken to the nearest S-estimate, and the loss then descends from
/// there at that estimate's scale, or at `known_scale`.
Solution solve_at_s_scale(Objective& objective, const BasisModel& model, const Solver& solver,
                          const Start& start, std::optional<double> known_scale);

/// The best interior maximum of the likelihood over all parameters together, or the best minimum
/// at a scale that is given.
Solution solve_from_starts(Objective& objective, const BasisModel& model, const Solver& solver,
                           const Starts& starts);

}  // namespace mest
