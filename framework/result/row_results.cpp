// The results that have a value for each row.
#include "framework/expression/on_rows.hpp"
#include "framework/fail.hpp"
#include "framework/kernels/block.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/numbers.hpp"
#include "framework/result/record.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

using kernels::block_rows;

// A linear model as an expression in its columns. An aliased column counts for nothing.
Expr linear_prediction(const CoefficientSet& set) {
  std::vector<Expr> terms{0.0};
  for (int column = set.intercept ? -1 : 0; const double estimate : set.estimates) {
    if (!std::isnan(estimate)) terms.push_back(column < 0 ? estimate : estimate * input(column));
    ++column;
  }
  for (std::size_t i = 0; i + 1 < terms.size(); i += 2) terms.push_back(terms[i] + terms[i + 1]);
  return terms.back();
}

std::vector<double> predictions(const CoefficientSet& set, std::span<const VectorView> columns,
                                Index rows) {
  std::vector<double> values =
      evaluate_on_rows(set.curve ? *set.curve : linear_prediction(set), columns, rows,
                       set.estimates, kernels::Maths::vector);
  std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, not_a_number);
  return values;
}

// Each used row's psi(u) / u. In an exact fit that is 1 for the rows on the fit and 0 for the
// others.
std::vector<double> robust_weights(const FitRecord& record, const Loss& fitted) {
  // The weight of a row on a kink is infinite unless the kink is rounded off.
  const BoundLoss bound(fitted, fitted.values(), fitted.traits().smooth ? 0 : 1e-6);
  const double psi_at_zero = bound.at(0).psi;
  const Block block(2 + bound.outputs());
  std::vector<double> weights(record.rows->size);
  for (Index first = 0; first < record.rows->size; first += block_rows) {
    const Index count = std::min(block_rows, record.rows->size - first);
    const double* residual = &record.residuals[first];
    std::fill_n(block[0], block_rows, 0.0);
    for (Index i = 0; i < count; ++i) {
      const double sigma = record.row_sigmas.empty() ? record.scale : record.row_sigmas[first + i];
      block[0][i] = residual[i] * record.residual_unit / sigma;
    }
    BoundLoss::reweight(bound.evaluate(block[0], count, block[2]), psi_at_zero, block[1]);
    for (Index i = 0; i < count; ++i) {
      const bool on_fit = std::abs(residual[i]) <= record.exact_residual;
      weights[first + i] = record.scale == 0 ? static_cast<double>(on_fit) : block[1][i];
    }
  }
  return weights;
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
  const Index expected = set.columns;
  if (x.columns != expected)
    fail("the matrix has {} columns, but the fit has {}", x.columns, expected);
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
  const std::vector<double> robust = robust_weights(*record_, fitted_loss());
  std::vector<double> values(record_->data_rows);
  for (Index i = 0; i < used.size; ++i) {
    const double sigma = record_->row_sigmas.empty() ? 1 : record_->row_sigmas[i];
    values[used.data_row(i)] = robust[i] * square(used.scale(i) / sigma);
  }
  return values;
}

std::vector<RowWeight> Fit::down_weighted(double limit) const {
  const Loss fitted = fitted_loss();
  std::vector<RowWeight> found;
  if (!fitted.traits().smooth || fitted.traits().quadratic || !fitted.traits().symmetric)
    return found;
  const double full = scale() == 0 ? 1 : fitted.psi_slope(0);
  for (Index i = 0; const double weight : robust_weights(*record_, fitted)) {
    if (weight < limit * full) found.push_back({record_->rows->data_row(i), weight / full});
    ++i;
  }
  return found;
}

}  // namespace mest
