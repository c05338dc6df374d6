#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// Student's t: Cauchy noise at df = 1, and normal noise as df grows.
struct StudentT {
  static constexpr auto name = "student_t";
  static constexpr auto summary = "heavy tails, as heavy as the data say";
  static constexpr Traits traits{.symmetric = true};
  static constexpr std::array shapes{Shape{.name = "df", .start = 4, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& df) const {
    return 0.5 * (df + 1.0) * log1p(u * u / df);
  }
  template <class T>
  T log_normaliser(const T& df) const {
    return lgamma(0.5 * df) - lgamma(0.5 * (df + 1.0)) + 0.5 * log(pi * df);
  }
};

}  // namespace mest
