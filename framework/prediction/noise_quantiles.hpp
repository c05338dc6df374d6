#pragma once

#include "framework/result/record.hpp"

namespace mest {

/// The quantiles of u at the normal scores -6, -5.95, ... 6, where no formula gives them: those of
/// the residuals under a robust loss, or of a noise model that cannot be traced. Otherwise empty.
std::vector<double> noise_table(const Fit& fit);
inline constexpr std::size_t noise_table_size = 241;

/// The median of u, and how far below and above it a new observation's interval reaches.
struct NoiseReach {
  double median;
  double below;
  double above;
};
NoiseReach noise_reach(const Fit& fit, double level);

}  // namespace mest
