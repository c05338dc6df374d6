#include "experiments/report/fitted_rows.hpp"

#include "framework/fail.hpp"

#include <algorithm>
#include <cmath>

namespace mest::reporting {

FittedRows::FittedRows(const Fit& fit, std::vector<double> responses,
                       std::vector<double> predictions)
    : residuals(fit), observed(std::move(responses)), fitted(std::move(predictions)) {
  for (Index i = 0; i < std::ssize(fitted); ++i) {
    if (!used(i)) observed[i] = fitted[i] = not_a_number;
  }
  if (!fit.converged()) return;
  Index strangers = 0;
  for (Index i = 0; i < std::ssize(fitted); ++i) {
    const double slack = (0.01 * std::abs(residuals.raw[i])) + (1e-6 * std::abs(fitted[i]));
    strangers += std::abs(observed[i] - fitted[i] - residuals.raw[i]) > slack ? 1 : 0;
  }
  if (fit.scale() != 0 && 2 * strangers > fit.rows()) {
    fail("these are not the rows that were fitted, in their order: their residuals differ");
  }
  for (const auto [row, weight] : fit.down_weighted(infinity)) {
    weights.resize(fitted.size(), not_a_number);
    weights[row] = weight;
  }
  const bool exact = residuals.standardised.empty();
  outliers = farthest(exact ? residuals.raw : residuals.standardised, 14);
  // All the down-weighted ones, and at least five unless their residuals are only rounding.
  const Index least = exact ? 0 : std::min<Index>(5, fit.rows() / 3);
  while (std::ssize(outliers) > least && !down_weighted(outliers.back())) outliers.pop_back();
}

bool FittedRows::used(Index row) const { return !std::isnan(residuals.raw[row]); }

bool FittedRows::down_weighted(Index row) const {
  return !weights.empty() && weights[row] < low_weight;
}

void FittedRows::draw(Chart& chart, Values x, Values y) const {
  chart.points(x, y, {.legend = "rows"}, [&](Index i) { return used(i) && !down_weighted(i); });
  chart.points(x, y, {.legend = "down-weighted", .colour = vermilion, .marker = 1},
               [&](Index i) { return down_weighted(i); });
  number_the_farthest(chart, x, y);
}

void FittedRows::number_the_farthest(Chart& chart, Values x, Values y) const {
  for (Index k = 0; k < std::min<Index>(std::ssize(outliers), 6); ++k) {
    const Index row = outliers[k];
    if (k < 3 || down_weighted(row)) chart.annotate(x[row], y[row], std::to_string(row + 1));
  }
}

}  // namespace mest::reporting
