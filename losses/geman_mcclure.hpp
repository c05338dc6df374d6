#pragma once

#include <mest/loss.hpp>

#include <array>

namespace mest {

/// Its weights fall as (1 + (u / c)^2)^-2. The default c keeps 95% efficiency under normal noise.
struct GemanMcClure {
  static constexpr auto name = "geman_mcclure";
  static constexpr auto summary = "like tukey, with weights that fall as a power";
  static constexpr Traits traits{.symmetric = true, .robust = true};
  static constexpr std::array shapes{Shape{.name = "c", .start = 3.7874, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& c) const {
    return 0.5 * c * c * (1.0 - 1.0 / (1.0 + u * u / (c * c)));
  }
};

}  // namespace mest
