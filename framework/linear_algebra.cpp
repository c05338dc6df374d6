#include "framework/linear_algebra.hpp"

#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"

#include <algorithm>
#include <array>

namespace mest {
namespace {

// Up to this size, plain loops finish before the kernels have set themselves up.
constexpr Index tiny = 12;
// The columns that one job takes. Smaller matrices are left to one thread.
constexpr Index panel = 96;
// The rows of a factor that are found together.
constexpr Index strip = 2 * kernels::lanes;

double short_dot(const double* a, const double* b, Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Any number of rows.
double long_dot(const double* a, const double* b, Index count) {
  const Index whole = count > tiny ? count - (count % kernels::lanes) : 0;
  const double rest = short_dot(a + whole, b + whole, count - whole);
  return whole > 0 ? rest + kernels::active().dot(a, b, whole) : rest;
}

// Some neighbouring columns, and the rows outside which they are 0. Triangles, diagonals and arrows
// are common here, and their products cost a part of a full one.
struct Panel {
  Panel(const Matrix& matrix, Index first, Index size, Index rows)
      : columns{&matrix(0, first), size, matrix.rows()}, top(rows) {
    for (Index j = 0; j < size; ++j) {
      Index i = 0;
      while (i < top && columns[j][i] == 0) ++i;
      top = i;
      for (i = rows; i > bottom && columns[j][i - 1] == 0;) --i;
      bottom = i;
    }
  }

  kernels::Columns columns;
  Index top;
  Index bottom = 0;
};

// Some of a panel's rows, copied into a block: vectors that straddle cache lines load at half
// speed.
kernels::Columns aligned(const Panel& from, Index top, Index count, const Block& block) {
  for (Index j = 0; j < from.columns.size; ++j) {
    std::fill_n(block[j] + kernels::padded(count) - kernels::lanes, kernels::lanes, 0.0);
    std::copy_n(from.columns[j] + top, count, block[j]);
  }
  return block.columns(0, from.columns.size);
}

// out += a' b
void add_product(const Panel& a, const Panel& b, double* out, Index stride, bool upper = false) {
  const Block left(a.columns.size);
  const Block right(b.columns.size);
  const Index bottom = std::min(a.bottom, b.bottom);
  for (Index top = std::max(a.top, b.top); top < bottom; top += kernels::block_rows) {
    const Index count = std::min(kernels::block_rows, bottom - top);
    kernels::active().cross(aligned(a, top, count, left), aligned(b, top, count, right), nullptr,
                            kernels::padded(count), upper, out, stride);
  }
}

// Calls visit(first, size) for each panel of the columns [first, last).
template <class Visit>
void for_each_panel(Index first, Index last, const Visit& visit) {
  if (last - first <= panel) return visit(first, last - first);
  for_each_job((last - first + panel - 1) / panel, [&](Index job) {
    visit(first + (job * panel), std::min(panel, last - first - (job * panel)));
  });
}

Matrix product_by_panels(const Matrix& a, const Matrix& b, bool symmetric) {
  Matrix product(a.cols(), b.cols());
  if (std::max(a.size(), b.size()) <= tiny * tiny) {
    for (Index k = 0; k < b.cols(); ++k) {
      for (Index j = 0; j < (symmetric ? k + 1 : a.cols()); ++j)
        product(j, k) = short_dot(a.col(j).data(), b.col(k).data(), a.rows());
    }
    return product;
  }
  product.setZero();
  if (a.rows() == 0 || product.size() == 0) return product;
  std::vector<Panel> left;
  for (Index j = 0; j < a.cols(); j += panel)
    left.emplace_back(a, j, std::min(panel, a.cols() - j), a.rows());
  for_each_panel(0, b.cols(), [&](Index first, Index size) {
    const Panel right(b, first, size, b.rows());
    for (Index j = 0; j < (symmetric ? first + size : a.cols()); j += panel) {
      add_product(left[j / panel], right, &product(j, first), product.rows(),
                  symmetric && j == first);
    }
  });
  return product;
}

Matrix symmetric_product(const Matrix& a, const Matrix& b) {
  Matrix product = product_by_panels(a, b, true);
  mirror_upper(product);
  return product;
}

// One strip of forward substitution in R' Y = B, on some columns of B whose earlier rows hold Y.
// First the earlier rows' share is taken away, and then the strip's own.
class Strip {
 public:
  Strip(const Matrix& root, Index top)
      : root_(root),
        top_(top),
        height_(std::min(strip, root.rows() - top)),
        above_(root, top, height_, top) {}

  [[nodiscard]] Index end() const { return top_ + height_; }

  void subtract_earlier(Matrix& b, Index first, Index size) const {
    if (above_.top >= above_.bottom) return;
    Matrix share = Matrix::Zero(height_, size);
    add_product(above_, Panel(b, first, size, top_), share.data(), height_);
    b.block(top_, first, height_, size) -= share;
  }

  void substitute(Matrix& b, Index first, Index size) const {
    if (size <= tiny) {
      for (Index i = top_; i < end(); ++i) substitute_row(b, first, size, i);
      return;
    }
    // Rows become columns, along which the kernels work.
    const Block rows(height_);
    const Index count = kernels::padded(size);
    Eigen::Map<Matrix> across(rows[0], kernels::block_stride, height_);
    across.middleRows(size, count - size).setZero();
    across.topRows(size) = b.block(top_, first, height_, size).transpose();
    for (Index i = 0; i < height_; ++i) {
      const double reciprocal = 1 / root_(top_ + i, top_ + i);
      std::array<double, strip> shares{};
      for (Index k = 0; k < i; ++k) shares[k] = -root_(top_ + k, top_ + i) * reciprocal;
      shares[i] = reciprocal;
      kernels::active().combine(rows.columns(0, i + 1), shares.data(), nullptr, count, rows[i]);
    }
    b.block(top_, first, height_, size) = across.topRows(size).transpose();
  }

  // It goes along the row, so that no step waits for the one before.
  void substitute_row(Matrix& b, Index first, Index size, Index i) const {
    const double reciprocal = 1 / root_(i, i);
    for (Index j = first; j < first + size; ++j) {
      b(i, j) = (b(i, j) - short_dot(&root_(top_, i), &b(top_, j), i - top_)) * reciprocal;
    }
  }

 private:
  const Matrix& root_;
  Index top_;
  Index height_;
  Panel above_;
};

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
  return product_by_panels(a, b, false);
}

Matrix gram_of(const Matrix& a) { return symmetric_product(a, a); }

Matrix congruent(const Matrix& a, const Matrix& middle) {
  if (a.rows() == a.cols() && a.isIdentity(0)) return middle;
  return symmetric_product(a, transposed_product(middle, a));
}

void mirror_upper(Eigen::Ref<Matrix> matrix) {
  matrix.triangularView<Eigen::StrictlyLower>() = matrix.transpose();
}

std::optional<Cholesky> Cholesky::of(Matrix matrix) {
  for (Index top = 0; top < matrix.rows(); top += strip) {
    const Strip rows(matrix, top);
    rows.subtract_earlier(matrix, top, rows.end() - top);
    for (Index i = top; i < rows.end(); ++i) {
      const double pivot = matrix(i, i) - short_dot(&matrix(top, i), &matrix(top, i), i - top);
      if (!(pivot > 0 && pivot < infinity)) return std::nullopt;
      matrix(i, i) = std::sqrt(pivot);
      rows.substitute_row(matrix, i + 1, rows.end() - i - 1, i);
    }
    if (rows.end() == matrix.rows()) break;
    for_each_panel(rows.end(), matrix.cols(), [&](Index first, Index size) {
      rows.subtract_earlier(matrix, first, size);
      rows.substitute(matrix, first, size);
    });
  }
  return Cholesky(std::move(matrix));
}

Vector Cholesky::forward(Vector b) const {
  for (Index i = 0; i < b.size(); ++i) {
    b[i] = (b[i] - long_dot(&root_(0, i), b.data(), i)) * (1 / root_(i, i));
  }
  return b;
}

Vector Cholesky::backward(Vector b) const {
  for (Index i = b.size() - 1; i >= 0; --i) {
    const double value = b[i] *= 1 / root_(i, i);
    for (Index j = 0; j < i; ++j) b[j] -= value * root_(j, i);
  }
  return b;
}

Matrix Cholesky::transposed_inverse_root() const {
  Matrix inverse = Matrix::Identity(root_.rows(), root_.rows());
  for_each_panel(0, inverse.cols(), [&](Index first, Index size) {
    for (Index top = first; top < inverse.rows(); top += strip) {
      const Strip rows(root_, top);
      rows.subtract_earlier(inverse, first, size);
      rows.substitute(inverse, first, std::min(size, rows.end() - first));
    }
  });
  return inverse;
}

Matrix Cholesky::inverse() const { return gram_of(transposed_inverse_root()); }

}  // namespace mest
