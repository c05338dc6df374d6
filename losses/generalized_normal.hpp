#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// f(u) = beta / (2 Gamma(1 / beta)) exp(-|u|^beta)
struct GeneralizedNormal {
  static constexpr auto name = "generalized_normal";
  static constexpr auto summary = "from Laplace (beta = 1) through normal (2) to uniform noise";
  static constexpr Traits traits{.convex = true, .symmetric = true, .smooth = false};
  static constexpr std::array shapes{Shape{.name = "beta", .start = 2, .above = 1, .closed = true}};

  template <class T>
  T operator()(const T& u, const T& beta) const {
    return pow(abs(u), beta);
  }
  template <class T>
  T log_normaliser(const T& beta) const {
    return log(2.0) + lgamma(1.0 + 1.0 / beta);
  }
};

}  // namespace mest
