#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

/// The width over which a search first rounds off a kink.
double opening_smoothing(Objective& objective);

/// Has the solver work its way into a kink on a few of many rows. True if x is then converged; if
/// not, x is no worse, and the solver must go on with all the rows.
bool solve_near_kink(Objective& objective, const Solver& solver, std::vector<double>& x);

}  // namespace mest
