#pragma once

#include <array>

namespace mest::kernels {

/// The map t = (x - centre) / (x + centre) takes x >= 0 to [-1, 1).
inline constexpr double erfcx_centre = 3.75;

/// Chebyshev coefficients in t of (1 + 2x) exp(x^2) erfc(x), which is nearly flat (the form is that
/// of Shepherd and Laframboise, 1981). Highway has no error function.
using ErfcxSeries = std::array<double, 25>;
const ErfcxSeries& erfcx_series();

}  // namespace mest::kernels
