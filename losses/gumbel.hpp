#pragma once

#include <mest/loss.hpp>

namespace mest {

/// f(u) = exp(-u - exp(-u)), the law of a maximum.
struct Gumbel {
  static constexpr auto name = "gumbel";
  static constexpr auto summary = "maxima: a long tail to the right and almost none to the left";
  static constexpr Traits traits{.convex = true};

  template <class T>
  T operator()(const T& u) const {
    return u + exp(-u);
  }
  static Expr log_normaliser() { return 0.0; }
  template <class T>
  T cdf(const T& u) const {
    return exp(-exp(-u));
  }
  template <class T>
  T quantile(const T& p) const {
    return -log(-log(p));
  }
};

}  // namespace mest
