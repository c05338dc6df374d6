#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// The asymmetric Laplace density. Maximum likelihood is regression for the quantile tau.
struct Quantile {
  static constexpr auto name = "quantile";
  static constexpr auto summary = "the quantile tau of the response";
  static constexpr Traits traits{.convex = true, .smooth = false, .piecewise_linear = true};
  static constexpr std::array shapes{
      Shape{.name = "tau", .start = 0.5, .above = 0, .below = 1, .tuning = true}};

  template <class T>
  T operator()(const T& u, const T& tau) const {
    return u * (tau - (u < 0.0));
  }
  template <class T>
  T log_normaliser(const T& tau) const {
    return -log(tau) - log1p(-tau);
  }
};

}  // namespace mest
