#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// f(u) = 2 phi(u) Phi(alpha u), of Azzalini (1985). Its intercept is a location, not a mean.
struct SkewNormal {
  static constexpr auto name = "skew_normal";
  static constexpr auto summary = "light tails, skewed to either side";
  static constexpr Traits traits{.convex = true};
  static constexpr std::array shapes{Shape{.name = "alpha", .start = 0}};

  template <class T>
  T operator()(const T& u, const T& alpha) const {
    return 0.5 * u * u - log_pnorm(alpha * u);
  }
  template <class T>
  T log_normaliser(const T& /*alpha*/) const {
    return 0.5 * log(pi / 2);
  }
};

}  // namespace mest
