// The S-scale of residuals r is the s at which sum rho(r / s) = (n - p) / 2, for the bisquare with
// a maximum of 1 and c = 1.54764. Up to half of the rows can be anywhere without carrying it away.
#pragma once

#include <mest/loss.hpp>

#include <span>

namespace mest {

const Loss& s_loss();

/// Half of the degrees of freedom, as a share of the rows.
inline double s_share(Index rows, Index coefficients) {
  return 0.5 * static_cast<double>(rows - coefficients) / static_cast<double>(rows);
}

/// The s at which the mean of rho is `share`, to this relative tolerance. 0 if there is none above
/// `least`, because too many residuals are 0.
double s_scale(std::span<const double> residuals, double share, double least, double tolerance);

}  // namespace mest
