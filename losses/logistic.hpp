#pragma once

#include <mest/loss.hpp>

namespace mest {

/// f(u) = exp(-u) / (1 + exp(-u))^2
struct Logistic {
  static constexpr auto name = "logistic";
  static constexpr auto summary = "a normal centre with exponential tails";
  static constexpr Traits traits{.convex = true, .symmetric = true};

  template <class T>
  T operator()(const T& u) const {
    return abs(u) + 2.0 * log1p(exp(-abs(u)));  // In |u|, so that exp cannot overflow.
  }
  static Expr log_normaliser() { return 0.0; }
  template <class T>
  T cdf(const T& u) const {
    return 1.0 / (1.0 + exp(-u));
  }
  template <class T>
  T quantile(const T& p) const {
    return log(p) - log1p(-p);
  }
};

}  // namespace mest
