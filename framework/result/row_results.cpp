// The results that have a value for each row.
#include "framework/fail.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/numbers.hpp"
#include "framework/result/record.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

using kernels::block_rows;

std::vector<double> predictions(const CoefficientSet& set, std::span<const VectorView> columns,
                                Index rows) {
  std::vector<kernels::Source> sources;
  std::vector<double> coefficients;
  for (Index j = 0; j < std::ssize(set.estimates); ++j) {
    if (std::isnan(set.estimates[j])) continue;
    const Index column = j - (set.intercept ? 1 : 0);
    sources.push_back(column < 0 ? kernels::Source{}
                                 : kernels::Source{columns[column].data, columns[column].stride});
    coefficients.push_back(set.estimates[j]);
  }
  const Index size = std::ssize(sources);
  std::vector<double> predicted(rows);
  sum_over_rows(rows, size + 1, {}, [&](Index first, Index last, double* /*sums*/) {
    const Block block(size + 1);
    for (Index i = first; i < last; i += block_rows) {
      const Index count = std::min(block_rows, last - i);
      kernels::active().pack(sources, {i, count}, nullptr, block[0]);
      kernels::active().combine(block.columns(0, size), coefficients.data(), nullptr,
                                kernels::padded(count), block[size]);
      std::transform(block[size], block[size] + count, &predicted[i],
                     [](double value) { return std::isfinite(value) ? value : not_a_number; });
    }
  });
  return predicted;
}

}  // namespace

std::vector<double> Fit::predict(const Table& table) const {
  const CoefficientSet& set = record_->coefficients;
  if (!set.formula) fail("this fit was of a matrix, so it predicts from a matrix");
  TermValues values;
  std::vector<VectorView> columns;
  for (const Term& term : set.formula->terms) columns.push_back(values.of(term, table));
  return predictions(set, columns, table.rows());
}

std::vector<double> Fit::predict(MatrixView x) const {
  const CoefficientSet& set = record_->coefficients;
  const Index expected = std::ssize(set.estimates) - (set.intercept ? 1 : 0);
  if (x.columns != expected) fail("the matrix has {} columns, but the fit has {}", x.columns, expected);
  std::vector<VectorView> columns(expected);
  for (Index j = 0; j < expected; ++j) columns[j] = x.column(j);
  return predictions(set, columns, x.rows);
}

std::vector<double> Fit::residuals() const {
  const RowSet& used = *record_->rows;
  std::vector<double> values(record_->data_rows, not_a_number);
  for (Index i = 0; i < used.size; ++i) {
    values[used.data_row(i)] = record_->residuals[i] * record_->residual_unit / used.scale(i);
  }
  return values;
}

std::vector<double> Fit::weights() const {
  const RowSet& used = *record_->rows;
  const Loss fitted = fitted_loss();
  // The weight of a row on a kink is infinite unless the kink is rounded off.
  const BoundLoss bound(fitted, fitted.values(), fitted.traits().smooth ? 0 : 1e-6);
  const double psi_at_zero = bound.at(0).psi;
  const Block block(2 + bound.outputs());
  std::vector<double> values(record_->data_rows);
  for (Index first = 0; first < used.size; first += block_rows) {
    const Index count = std::min(block_rows, used.size - first);
    const double* residual = &record_->residuals[first];
    const auto sigma = [&](Index i) {
      return record_->row_sigmas.empty() ? scale() : record_->row_sigmas[first + i];
    };
    std::fill_n(block[0], block_rows, 0.0);
    for (Index i = 0; i < count; ++i) block[0][i] = residual[i] * record_->residual_unit / sigma(i);
    BoundLoss::reweight(bound.evaluate(block[0], count, block[2]), psi_at_zero, block[1]);
    for (Index i = 0; i < count; ++i) {
      double weight = block[1][i] / (record_->row_sigmas.empty() ? 1 : square(sigma(i)));
      if (scale() == 0) weight = std::abs(residual[i]) <= record_->exact_residual ? 1 : 0;
      values[used.data_row(first + i)] = weight * square(used.scale(first + i));
    }
  }
  return values;
}

}  // namespace mest
