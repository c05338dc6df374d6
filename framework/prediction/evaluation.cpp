#include "framework/prediction/evaluation.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/program.hpp"
#include "framework/formula/frame.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/model/model.hpp"

namespace mest {
namespace {

// Cholesky's method from the last row up. A clustered covariance may be singular.
Matrix upper_root(const Matrix& matrix) {
  const Index size = matrix.rows();
  Matrix root = Matrix::Zero(size, size);
  for (Index j = size - 1; j >= 0; --j) {
    Vector rest = matrix.col(j).head(j + 1);
    for (Index k = j + 1; k < size; ++k) rest -= root(j, k) * root.col(k).head(j + 1);
    if (rest[j] > 8 * epsilon * matrix(j, j)) root.col(j).head(j + 1) = rest / std::sqrt(rest[j]);
  }
  return root;
}

// The derivatives in the parameters, then the value.
Program curve_program(const CoefficientSet& set) {
  std::vector<Expr> outputs;
  outputs.reserve(set.estimates.size() + 1);
  for (Index j = 0; j < std::ssize(set.estimates); ++j) {
    outputs.push_back(derivative(*set.curve, static_cast<int>(set.columns + j)));
  }
  outputs.push_back(*set.curve);
  return {outputs, static_cast<int>(set.columns)};
}

// Scaled by the largest, since the square of a standard error may overflow.
void lengths_of_rows(const Block& block, Index columns, Index count, double* out) {
  std::array<double, kernels::block_rows> largest{};
  std::array<double, kernels::block_rows> sums{};
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < count; ++i) largest[i] = std::max(largest[i], std::abs(block[j][i]));
  }
  for (Index i = 0; i < count; ++i) out[i] = largest[i] > 0 ? 1 / largest[i] : 1;
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < count; ++i) sums[i] += square(block[j][i] * out[i]);
  }
  for (Index i = 0; i < count; ++i) out[i] = std::sqrt(sums[i]) / out[i];
}

void mark_missing(std::span<const VectorView> columns, std::vector<double>& values) {
  for (const VectorView column : columns) {
    for (Index row = 0; row < column.size; ++row) {
      if (!std::isfinite(column[row])) values[row] = not_a_number;
    }
  }
}

}  // namespace

Matrix covariance_root(const CoefficientSet& set) {
  const auto& [map, of_x, kept] = set.spread;
  if (of_x.size() == 0) return map;
  if (!of_x.allFinite()) return {};
  const Matrix packed = transposed_product(map, upper_root(of_x));
  const Index size = std::ssize(set.estimates);
  Matrix root = Matrix::Zero(size, size);
  for (Index j = 0; j < packed.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) root(kept[i], kept[j]) = packed(i, j);
  }
  return root;
}

ModelValues evaluate(const CoefficientSet& set, std::vector<kernels::Source> columns, Index rows,
                     bool with_errors) {
  const Index size = std::ssize(set.estimates);
  const Matrix root = with_errors ? covariance_root(set) : Matrix();
  std::vector<double> coefficients = set.estimates;
  std::ranges::replace_if(coefficients, [](double value) { return std::isnan(value); }, 0.0);
  const std::optional<Program> curve = set.curve ? std::optional(curve_program(set)) : std::nullopt;
  const std::vector<double> bound = curve ? curve->bind(coefficients) : std::vector<double>();
  if (set.intercept) columns.emplace(columns.begin());

  ModelValues found{std::vector<double>(rows), std::vector(with_errors ? rows : 0, not_a_number)};
  const auto chunk = [&](Index begin, Index end, double* /*sums*/) {
    const kernels::Table& kernel = kernels::active();
    const Block inputs(curve ? set.columns : 0);
    const Block block(size + 1);
    for_each_block(begin, end, rows, size, [&](kernels::Rows part) {
      const Index first = part.first;
      const Index count = part.count;
      kernel.pack(columns, part, nullptr, curve ? inputs[0] : block[0]);
      if (curve) {
        curve->run(bound, inputs[0], block[0], count);
        // A curve can hide a missing value, as in a branch that is not taken.
        const std::vector<double> zeros(set.columns);
        kernel.combine(inputs.columns(0, set.columns), zeros.data(), block[size],
                       kernels::padded(count), block[size]);
      } else {
        kernel.combine(block.columns(0, size), coefficients.data(), nullptr, kernels::padded(count),
                       block[size]);
      }
      std::transform(block[size], block[size] + count, &found.values[first],
                     [](double value) { return std::isinf(value) ? not_a_number : value; });
      if (root.size() == 0) return;
      transform_columns(root, size, count, block[0]);
      lengths_of_rows(block, size, count, &found.std_errors[first]);
    });
  };
  sum_over_rows(rows, 8 + (size * (1 + root.rows() / 8)), {}, std::cref(chunk));
  return found;
}

ModelValues evaluate(const CoefficientSet& set, const Table& table, bool with_errors,
                     bool allow_new_levels) {
  const Formula& formula = *set.formula;
  Frame frame(formula, table);
  ModelValues found =
      evaluate(set, frame.columns(formula, allow_new_levels), table.rows(), with_errors);
  if (formula.has_factors()) mark_missing(frame.coded(), found.values);
  if (const auto& offset = frame.offset()) {
    for (Index row = 0; row < table.rows(); ++row) found.values[row] += (*offset)[row];
    mark_missing({&*offset, 1}, found.values);
  }
  return found;
}

}  // namespace mest
