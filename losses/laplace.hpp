#pragma once

#include <mest/loss.hpp>

namespace mest {

/// f(u) = exp(-|u|) / 2. Maximum likelihood is least absolute deviations.
struct Laplace {
  static constexpr auto name = "laplace";
  static constexpr auto summary =
      "least absolute deviations: the median, which outliers barely move";
  static constexpr Traits traits{
      .convex = true, .symmetric = true, .smooth = false, .piecewise_linear = true};

  template <class T>
  T operator()(const T& u) const {
    return abs(u);
  }
  static Expr log_normaliser() { return log(2.0); }
};

}  // namespace mest
