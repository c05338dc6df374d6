// Rows far out in x can hold a likelihood at a maximum that suits none of the other rows.
#pragma once

#include "framework/estimation/start.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// The fit to a sample without such rows, if the others pull away from the maximum x.
std::optional<Start> start_without_far_rows(const Objective& objective, const BasisModel& model,
                                            const Solver& solver, std::span<const double> x,
                                            std::span<const Core> cores);

}  // namespace mest
