#pragma once

#include "framework/model/basis.hpp"
#include "framework/model/design.hpp"
#include "framework/model/model.hpp"

namespace mest {

class LinearModel final : public Model {
 public:
  LinearModel(Design design, Basis basis);

  [[nodiscard]] Index rows() const override { return design_.rows->size; }
  [[nodiscard]] Index size() const override { return design_.size(); }
  [[nodiscard]] Vector prepare(std::span<const double> x) const override;
  void load(const Vector& prepared, kernels::Rows rows, double* out) const override;
  [[nodiscard]] const Matrix& whitening() const override;
  [[nodiscard]] double rounding(std::span<const double> x, double spread) const override;
  [[nodiscard]] double exactness(std::span<const double> x) const override;

  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] bool has_intercept() const { return design_.intercept; }
  /// One of the model's units of response, in the user's units.
  [[nodiscard]] double unit() const { return 1 / design_.sources.back().factor; }

  /// The user's coefficient j is coefficient_unit(j) * (column j of coefficient_map())' x plus a
  /// constant. The units stand apart so that a variance overflows no sooner than its root does.
  [[nodiscard]] Vector coefficients(std::span<const double> x) const;
  [[nodiscard]] Matrix coefficient_map() const;
  [[nodiscard]] double coefficient_unit(Index j) const { return design_.sources[j].factor * unit(); }

 private:
  Design design_;
  Basis basis_;
  /// Ill-conditioned columns are orthonormalised in each block, before anything is summed.
  bool whitens_blocks_;
  Matrix identity_;
  /// How much each entry of x is magnified in the terms of a prediction, before and after centring.
  Vector magnification_;
  Vector uncentred_magnification_;
};

}  // namespace mest
