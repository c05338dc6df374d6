#pragma once

#include "framework/problem/objective.hpp"

#include <optional>

namespace mest {

/// The refined x if it fits every row to rounding or, under a robust loss, a majority of the rows
/// that determines every coefficient.
std::optional<Vector> confirm_exact_fit(const Objective& objective, const Vector& x, double scale);

}  // namespace mest
