// Integrals of exp(-rho) along a half-line. The variable is t = log|u - origin|, which resolves a
// cusp at the origin, any width, and tails as heavy as a power.
#pragma once

#include "framework/loss/bound_loss.hpp"

#include <vector>

namespace mest {

struct Panel {
  double from;
  double to;
  double peak;  ///< The largest value of the integrand in t.
};

/// All masses are multiplied by exp(offset), which keeps them in range.
struct HalfLine {
  double offset = 0;
  bool converges = false;
  /// The mass; then, for a loss bound at shape order 2, the integrals of the density times
  /// rho_by(j) for each j, and times rho_by(j) rho_by(k) - rho_by(j, k) for each k <= j.
  std::vector<double> integrals;
  std::vector<Panel> panels;

  [[nodiscard]] double log_mass() const;
};

/// From `origin` to infinity in the direction of `sign`. Where rho is NaN there is no mass.
HalfLine integrate(const BoundLoss& loss, double origin, double sign);

}  // namespace mest
