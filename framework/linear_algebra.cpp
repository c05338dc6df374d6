#include "framework/linear_algebra.hpp"

#include <Eigen/Cholesky>

namespace mest {
namespace {

// Up to this size, plain loops finish before Eigen's routines or the kernels have set themselves
// up.
constexpr Index tiny = 12;

double short_dot(const double* a, const double* b, Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

Matrix with_padded_rows(const Matrix& matrix) {
  Matrix padded = Matrix::Zero(kernels::padded(matrix.rows()), matrix.cols());
  padded.topRows(matrix.rows()) = matrix;
  return padded;
}

}  // namespace

Vector times(const Matrix& matrix, const Eigen::Ref<const Vector>& vector) {
  if (matrix.size() <= tiny * tiny) return matrix.lazyProduct(vector);
  return matrix * vector;
}

Vector transposed_times(const Matrix& matrix, const Eigen::Ref<const Vector>& vector) {
  if (matrix.size() <= tiny * tiny) return matrix.transpose().lazyProduct(vector);
  return matrix.transpose() * vector;
}

Matrix transposed_product(const Matrix& a, const Matrix& b) {
  if (std::max(a.size(), b.size()) <= tiny * tiny) return a.transpose().lazyProduct(b);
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
  if (matrix.rows() > tiny) {
    mirror_upper(matrix);
    const Eigen::LLT<Eigen::Ref<Matrix>> in_place(matrix);
    if (in_place.info() != Eigen::Success || !matrix.diagonal().allFinite()) return std::nullopt;
    return Cholesky(std::move(matrix));
  }
  // R fills the upper triangle, and is mirrored as it goes.
  for (Index i = 0; i < matrix.rows(); ++i) {
    const double pivot = matrix(i, i) - short_dot(&matrix(0, i), &matrix(0, i), i);
    if (!(pivot > 0 && pivot < infinity)) return std::nullopt;
    const double root = matrix(i, i) = std::sqrt(pivot);
    for (Index j = i + 1; j < matrix.rows(); ++j) {
      matrix(j, i) = matrix(i, j) =
          (matrix(i, j) - short_dot(&matrix(0, i), &matrix(0, j), i)) / root;
    }
  }
  return Cholesky(std::move(matrix));
}

Vector Cholesky::forward(Vector b) const {
  if (b.size() > tiny) {
    lower_.triangularView<Eigen::Lower>().solveInPlace(b);
    return b;
  }
  for (Index i = 0; i < b.size(); ++i) {
    b[i] = (b[i] - short_dot(&lower_(0, i), b.data(), i)) * (1 / lower_(i, i));
  }
  return b;
}

Vector Cholesky::backward(Vector b) const {
  if (b.size() > tiny) {
    lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(b);
    return b;
  }
  for (Index i = b.size() - 1; i >= 0; --i) {
    double rest = b[i];
    for (Index j = b.size() - 1; j > i; --j) rest -= lower_(j, i) * b[j];
    b[i] = rest * (1 / lower_(i, i));
  }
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
