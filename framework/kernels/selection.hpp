// Order statistics in about one read of the values, which are left as they are.
#pragma once

#include <span>

namespace mest {

/// The quantile, interpolated between order statistics as R's default is. NaNs count as largest.
double quantile_of(std::span<const double> values, double share);
double quantile_of_magnitudes(std::span<const double> values, double share);

}  // namespace mest
