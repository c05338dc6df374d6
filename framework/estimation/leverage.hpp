#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

/// Whether the ordinary rows would move the optimum x along the line to the coefficients `other`,
/// if the rows far out in x had no more say than they have. Those are then bad leverage.
bool is_held_by_far_rows(const Objective& objective, std::span<const double> x,
                         const Vector& other);

}  // namespace mest
