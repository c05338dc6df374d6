#pragma once

#include <mest/loss.hpp>

namespace mest {

/// Standard normal noise. Maximum likelihood is least squares.
struct Gaussian {
  static constexpr auto name = "gaussian";
  static constexpr auto summary = "least squares: the best fit when the noise is normal";
  static constexpr Traits traits{.convex = true, .symmetric = true, .quadratic = true};

  template <class T>
  T operator()(const T& u) const {
    return 0.5 * u * u;
  }
  static Expr log_normaliser() { return 0.5 * log(2 * pi); }
};

}  // namespace mest
