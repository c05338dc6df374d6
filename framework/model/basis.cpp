#include "framework/model/basis.hpp"

#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace mest {
namespace {

// Products in a Gram matrix that extended precision does in a few microseconds, and in a
// millisecond.
constexpr Index tiny_work = 1 << 14;
constexpr Index small_work = 1 << 23;

using kernels::Precision;

Matrix gram_matrix(const Design& design, Precision precision) {
  const Index size = design.size() + 1;
  Matrix gram = Matrix::Zero(size, size);
  std::atomic<bool> spoiled = false;  // By a missing value, most often: the rest would be wasted.
  const auto chunk = [&](Index first, Index last, double* sums) {
    const Block block(size);
    for_each_block(first, last, design.rows->size, size, [&](kernels::Rows rows) {
      if (spoiled) return;
      design.load(rows, true, block[0]);
      kernels::active().gram(block.columns(0, size), nullptr, kernels::padded(rows.count),
                             precision, sums);
      if (Eigen::Map<const Matrix>(sums, size, size).row(0).hasNaN()) spoiled = true;
    });
  };
  sum_over_rows(design.rows->size, size + (size * size / 16), entries(gram), std::cref(chunk));
  mirror_upper(gram);
  gram /= real(design.rows->size);
  return gram;
}

// Whether floats had the range for every column. A missing value shows in any precision.
bool is_in_range(const Matrix& rough) {
  const auto squares = rough.diagonal().array();
  if (squares.hasNaN()) return true;
  return rough.allFinite() && squares.minCoeff() > square(1e6 * kernels::least_rough_value);
}

// Cholesky's rounding does not depend on the columns' units, so they need no further equilibration.
std::optional<Basis> from_normal_equations(const Design& design, const Matrix& gram) {
  const Index size = design.size();
  const std::optional<Cholesky> factor = Cholesky::of(gram.topLeftCorner(size, size));
  if (!factor) return std::nullopt;
  Basis basis;
  basis.kept.resize(size);
  std::ranges::iota(basis.kept, 0);
  basis.whitening = factor->inverse_root();
  basis.norms = gram.diagonal().cwiseSqrt();
  basis.inflation = worst_inflation(basis);
  basis.least_squares = factor->forward(gram.col(size).head(size));
  basis.least_squares_coefficients = factor->backward(basis.least_squares);
  if (design.intercept) {
    Vector uncentre(size);
    for (Index j = 0; j < size; ++j) uncentre[j] = j == 0 ? 1 : -design.sources[j].shift;
    basis.intercept_row = transposed_times(basis.whitening, uncentre);
    basis.least_squares_coefficients[0] =
        uncentre.dot(basis.least_squares_coefficients) + design.sources.back().shift;
  }
  return basis;
}

// Whether some coefficient is so small beside the response that rounding reaches its 12th digit.
bool loses_digits(const Basis& basis) {
  Vector reach = basis.whitening.rowwise().norm();
  if (basis.intercept_row.size() > 0) reach[0] = basis.intercept_row.norm();
  const double error = epsilon * std::sqrt(basis.inflation) * basis.norms[reach.size()];
  return (error * reach.array() > 1e-12 * basis.least_squares_coefficients.array().abs()).any();
}

// Centring makes a column that varies only in its last digits look like any other.
bool may_be_rounding(const Design& design, const Basis& basis) {
  return std::ranges::any_of(basis.kept, [&](Index j) {
    return basis.norms[j] < 1e-10 * std::abs(design.sources[j].shift) * basis.norms[0];
  });
}

}  // namespace

double worst_inflation(const Basis& basis) {
  if (basis.kept.empty()) return 1;
  Vector factors = Vector::Zero(basis.whitening.rows());
  for (const auto& column : basis.whitening.colwise()) factors += column.cwiseAbs2();
  return factors.cwiseProduct(basis.norms.head(factors.size()).cwiseAbs2()).maxCoeff();
}

std::optional<Basis> orthonormalise(const Design& design, BasisUse use) {
  const Index work = design.rows->size * (design.size() + 1) * (design.size() + 1);
  if (work <= tiny_work && use == BasisUse::estimates) return orthonormalise_precisely(design);
  // Each pass makes matrices of the parameters' size, and each of its chunks has one.
  expect_scratch(16 * sizeof(double) * design.size() * design.size());
  const bool rough = use == BasisUse::steering && design.size() >= kernels::fewest_rough_columns;
  const Matrix gram = gram_matrix(design, rough ? Precision::rough : Precision::full);
  if (rough && !is_in_range(gram)) return orthonormalise(design, BasisUse::covariance);
  // A robust loss never squares the response, so that alone may overflow.
  if (!gram.leftCols(design.size()).allFinite()) return std::nullopt;
  std::optional<Basis> basis = from_normal_equations(design, gram);
  const bool accurate = basis && basis->inflation <= ill_conditioned &&
                        !may_be_rounding(design, *basis) &&
                        (work > small_work || use != BasisUse::estimates || !loses_digits(*basis));
  if (accurate) return basis;
  return orthonormalise_precisely(design);
}

}  // namespace mest
