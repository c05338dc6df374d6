// Order statistics in about one read of the values, which are left as they are.
#pragma once

#include <span>
#include <vector>

namespace mest {

/// The quantile, interpolated between order statistics as R's default is. NaNs count as largest.
double quantile_of(std::span<const double> values, double share);
double quantile_of_magnitudes(std::span<const double> values, double share);

struct Clump {
  double middle;  ///< Its median.
  double width;
};
/// The shortest stretch that holds more than this share of the values, none of which is NaN.
Clump densest_clump(std::vector<double> values, double share);

}  // namespace mest
