#pragma once

#include "framework/model/basis_model.hpp"
#include "framework/model/curve.hpp"

namespace mest {

/// A curve in coordinates that are 0 at an anchor, and that make its derivatives there orthonormal.
/// Parameters that are redundant at the anchor keep their values.
class CurveModel final : public BasisModel {
 public:
  CurveModel(const Curve& curve, Vector anchor, Design design, Basis basis);

  [[nodiscard]] Vector prepare(std::span<const double> x) const override;
  void load(const Vector& prepared, kernels::Rows rows, double* out) const override;
  [[nodiscard]] Index second_derivatives() const override {
    return curve_.size() * (curve_.size() + 1) / 2;
  }
  void load_second(const Vector& prepared, kernels::Rows rows, double* out) const override;
  [[nodiscard]] Matrix whiten_second(const Vector& sums) const override;
  [[nodiscard]] double rounding(std::span<const double> x, double spread) const override;
  [[nodiscard]] double exactness(std::span<const double> x) const override;
  [[nodiscard]] Vector coefficients(std::span<const double> x) const override;

 private:
  const Curve& curve_;
  Vector anchor_;
  std::size_t first_bound_size_;  // What is prepared is both of the curve's bindings, end to end.
  double magnitude_;              // Of the terms that make up a prediction.
};

/// Null if a residual or a derivative is not finite at the anchor, or every derivative is 0.
std::unique_ptr<CurveModel> make_curve_model(const Curve& curve, const Vector& anchor,
                                             std::shared_ptr<const RowSet> rows);

}  // namespace mest
