#pragma once

#include "framework/model/model.hpp"

namespace mest {

/// A model in coordinates that are reflected so that the first of them is one of the user's
/// coefficients, which can then be pinned.
class ReflectedModel final : public Model {
 public:
  ReflectedModel(const Model& model, const Vector& direction)
      : model_(model), sign_(direction[0] > 0 ? -1 : 1) {
    const Vector normal = (direction.normalized() - sign_ * Vector::Unit(size(), 0)).normalized();
    reflection_ = Matrix::Identity(size(), size()) - 2 * normal * normal.transpose();
    whitening_ = transposed_product(model.whitening().transpose(), reflection_);
  }

  /// It is its own inverse.
  [[nodiscard]] Vector reflect(std::span<const double> x) const {
    return times(reflection_, view(x));
  }
  /// Whether the first coordinate rises or falls with the coefficient.
  [[nodiscard]] double sign() const { return sign_; }

  [[nodiscard]] Index rows() const override { return model_.rows(); }
  [[nodiscard]] Index size() const override { return model_.size(); }
  [[nodiscard]] Vector prepare(std::span<const double> x) const override {
    return model_.prepare(span_of(reflect(x)));
  }
  void load(const Vector& prepared, kernels::Rows rows, double* out) const override {
    model_.load(prepared, rows, out);
  }
  [[nodiscard]] const Matrix& whitening() const override { return whitening_; }
  [[nodiscard]] double inflation() const override { return model_.inflation(); }
  [[nodiscard]] Index second_derivatives() const override { return model_.second_derivatives(); }
  void load_second(const Vector& prepared, kernels::Rows rows, double* out) const override {
    model_.load_second(prepared, rows, out);
  }
  [[nodiscard]] Matrix whiten_second(const Vector& sums) const override {
    return congruent(reflection_, model_.whiten_second(sums));
  }
  [[nodiscard]] double rounding(std::span<const double> x, double spread) const override {
    return model_.rounding(span_of(reflect(x)), spread);
  }
  [[nodiscard]] double exactness(std::span<const double> x) const override {
    return model_.exactness(span_of(reflect(x)));
  }

 private:
  const Model& model_;
  double sign_;
  Matrix reflection_;
  Matrix whitening_;
};

}  // namespace mest
