#pragma once

#include "framework/model/basis_model.hpp"

namespace mest {

class LinearModel final : public BasisModel {
 public:
  LinearModel(Design design, Basis basis);

  [[nodiscard]] Vector prepare(std::span<const double> x) const override;
  void load(const Vector& prepared, kernels::Rows rows, double* out) const override;
  [[nodiscard]] double rounding(std::span<const double> x, double spread) const override;
  [[nodiscard]] double exactness(std::span<const double> x) const override;
  [[nodiscard]] Vector coefficients(std::span<const double> x) const override;

 private:
  std::vector<kernels::Source> kept_sources_;
  /// How much each entry of x is magnified in the terms of a prediction, after and before centring.
  Vector magnification_;
  Vector uncentred_magnification_;
};

/// Null if the design holds a value that is not finite. With `ignore_wild_rows`, rows such as fill
/// values, which would swamp a column, take no part in choosing the coordinates.
std::unique_ptr<LinearModel> make_linear_model(Design design, bool ignore_wild_rows, BasisUse use);

}  // namespace mest
