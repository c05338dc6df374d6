#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// f(u) = (1 - eps) phi(u) + eps phi(u / k) / k
struct ContaminatedNormal {
  static constexpr auto name = "contaminated_normal";
  static constexpr auto summary = "normal noise, k times as wide in a share eps of the rows";
  static constexpr Traits traits{.symmetric = true};
  static constexpr std::array shapes{Shape{.name = "eps", .start = 0.1, .above = 0, .below = 1},
                                     Shape{.name = "k", .start = 3, .above = 1}};

  template <class T>
  T operator()(const T& u, const T& eps, const T& k) const {
    return -log_sum_exp(log1p(-eps) - 0.5 * u * u, log(eps / k) - 0.5 * u * u / (k * k));
  }
  template <class T>
  T log_normaliser(const T& /*eps*/, const T& /*k*/) const {
    return 0.5 * log(2 * pi);
  }
};

}  // namespace mest
