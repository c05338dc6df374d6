#pragma once

#include <mest/loss.hpp>

#include <span>
#include <vector>

namespace mest {

/// The log of the integral of exp(-rho), with its derivatives in the shapes.
struct LogNormaliser {
  double value = 0;  ///< Not finite where the density does not integrate.
  std::vector<double> gradient;
  std::vector<double> hessian;  ///< The lower triangle, row by row.

  [[nodiscard]] double second(Index j, Index k) const;
};

/// In closed form if the loss gives one, and otherwise by quadrature. It is 0 for a robust loss.
LogNormaliser log_normaliser(const Loss& loss, std::span<const double> shapes);
LogNormaliser log_normaliser_by_quadrature(const Loss& loss, std::span<const double> shapes);

/// Throws InputError, with the reason, unless a noise model is a density at its values().
void require_density(const Loss& loss);

}  // namespace mest
