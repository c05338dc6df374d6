#pragma once

#include <mest/loss.hpp>

namespace mest {

/// f(u) = 1 / (pi (1 + u^2))
struct Cauchy {
  static constexpr auto name = "cauchy";
  static constexpr auto summary = "tails so heavy that the noise has no mean";
  static constexpr Traits traits{.symmetric = true};

  template <class T>
  T operator()(const T& u) const {
    return log1p(u * u);
  }
  static Expr log_normaliser() { return log(pi); }
};

}  // namespace mest
