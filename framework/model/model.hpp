#pragma once

#include "framework/linear_algebra.hpp"

#include <span>

namespace mest {

/// Gives the predictions and their derivatives, a block of rows at a time. Its coordinates x are
/// those in which the derivatives are orthonormal, and its response is in units of its own.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual Index rows() const = 0;
  [[nodiscard]] virtual Index size() const = 0;

  /// What load() needs to know of x, worked out once for a pass.
  [[nodiscard]] virtual Vector prepare(std::span<const double> x) const = 0;
  /// Fills size() columns of a block with derivatives, and the next with the residuals.
  virtual void load(const Vector& prepared, kernels::Rows rows, double* out) const = 0;
  /// The derivatives with respect to x are those that load() gives times this matrix.
  [[nodiscard]] virtual const Matrix& whitening() const = 0;
  /// By what factor the whitening can magnify rounding in a product of those derivatives.
  [[nodiscard]] virtual double inflation() const { return 1; }

  /// A nonlinear model also has this many columns of second derivatives. whiten_second() makes
  /// their weighted sums into a matrix with respect to x.
  [[nodiscard]] virtual Index second_derivatives() const { return 0; }
  virtual void load_second(const Vector& /*prepared*/, kernels::Rows /*rows*/,
                           double* /*out*/) const {}
  [[nodiscard]] virtual Matrix whiten_second(const Vector& /*sums*/) const { return {}; }

  /// The typical error that arithmetic leaves in a residual, where residuals have this spread.
  [[nodiscard]] virtual double rounding(std::span<const double> x, double spread) const = 0;
  /// The typical residual that the data's own rounding explains: no larger, and the fit is exact.
  [[nodiscard]] virtual double exactness(std::span<const double> x) const = 0;

  /// For some rows, the first `columns` derivatives with respect to x and then the residuals,
  /// padded for the kernels. The whitening must be upper triangular.
  [[nodiscard]] Matrix gather(std::span<const double> x, std::span<const Index> rows,
                              Index columns) const;
};

/// Multiplies the leading columns of a block by an upper triangle, in place.
void transform_columns(const Matrix& triangle, Index columns, Index count, double* block);

}  // namespace mest
