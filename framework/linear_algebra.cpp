#include "framework/linear_algebra.hpp"

#include <Eigen/Cholesky>

namespace mest {
namespace {

Matrix with_padded_rows(const Matrix& matrix) {
  Matrix padded = Matrix::Zero(kernels::padded(matrix.rows()), matrix.cols());
  padded.topRows(matrix.rows()) = matrix;
  return padded;
}

}  // namespace

Vector times(const Matrix& matrix, const Eigen::Ref<const Vector>& vector) {
  return matrix * vector;
}

Vector transposed_times(const Matrix& matrix, const Eigen::Ref<const Vector>& vector) {
  return matrix.transpose() * vector;
}

Matrix transposed_product(const Matrix& a, const Matrix& b) {
  const Matrix left = with_padded_rows(a);
  const Matrix right = with_padded_rows(b);
  Matrix product = Matrix::Zero(a.cols(), b.cols());
  kernels::active().cross(columns_of(left, a.cols()), columns_of(right, b.cols()), nullptr,
                          left.rows(), false, product.data(), product.rows());
  return product;
}

Matrix congruent(const Matrix& a, const Matrix& middle) {
  Matrix product = transposed_product(a, transposed_product(middle, a));
  mirror_upper(product);
  return product;
}

void mirror_upper(Eigen::Ref<Matrix> matrix) {
  matrix.triangularView<Eigen::StrictlyLower>() = matrix.transpose();
}

std::optional<Cholesky> Cholesky::of(Matrix matrix) {
  mirror_upper(matrix);
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(matrix);
  if (in_place.info() != Eigen::Success || !matrix.diagonal().allFinite()) return std::nullopt;
  return Cholesky(std::move(matrix));
}

Vector Cholesky::forward(Vector b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  return b;
}

Vector Cholesky::backward(Vector b) const {
  lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(b);
  return b;
}

Matrix Cholesky::inverse_root() const {
  // Column j needs only the leading j + 1 rows, a third of the work of a full solve.
  Matrix root = Matrix::Identity(lower_.rows(), lower_.rows());
  for (Index j = 0; j < root.cols(); ++j) {
    lower_.topLeftCorner(j + 1, j + 1)
        .triangularView<Eigen::Lower>()
        .transpose()
        .solveInPlace(root.col(j).head(j + 1));
  }
  return root;
}

Matrix Cholesky::inverse() const {
  const Matrix root = inverse_root().transpose();
  return transposed_product(root, root);
}

}  // namespace mest
