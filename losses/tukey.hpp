#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// The bisquare: flat beyond c scales, so that far rows have no weight at all. The default c keeps
/// 95% efficiency under normal noise.
struct Tukey {
  static constexpr auto name = "tukey";
  static constexpr auto summary = "MM estimate: withstands up to half the rows being bad, in x too";
  static constexpr Traits traits{.symmetric = true, .robust = true};
  static constexpr std::array shapes{Shape{.name = "c", .start = 4.685061, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& c) const {
    const T v = u * u / (c * c);
    return c * c / 6.0 * ifelse(v < 1.0, v * (3.0 + v * (v - 3.0)), 1.0);
  }
};

}  // namespace mest
