#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// Its weights fall as exp(-(u / c)^2). The default c keeps 95% efficiency under normal noise.
struct Welsch {
  static constexpr auto name = "welsch";
  static constexpr auto summary = "like tukey, with weights that fall as a bell curve";
  static constexpr Traits traits{.symmetric = true, .robust = true};
  static constexpr std::array shapes{Shape{.name = "c", .start = 2.9846, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& c) const {
    return -0.5 * c * c * expm1(-u * u / (c * c));
  }
};

}  // namespace mest
