#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// Quadratic within k scales of the fit and linear beyond. The default k keeps 95% of the
/// efficiency of least squares under normal noise.
struct Huber {
  static constexpr auto name = "huber";
  static constexpr auto summary = "nearly least squares on clean data, and resists outliers in y";
  static constexpr Traits traits{.convex = true, .symmetric = true, .robust = true};
  static constexpr std::array shapes{Shape{.name = "k", .start = 1.345, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& k) const {
    return ifelse(abs(u) <= k, 0.5 * u * u, k * (abs(u) - 0.5 * k));
  }
};

}  // namespace mest
