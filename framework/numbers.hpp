#pragma once

#include <mest/views.hpp>

#include <limits>

namespace mest {

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

constexpr double square(double value) { return value * value; }
constexpr double real(Index count) { return static_cast<double>(count); }

}  // namespace mest
