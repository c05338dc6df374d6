// A fit applied to new rows, with intervals:
//
//     const mest::Predictions next = mest::predict(fit, new_rows);
//     std::cout << next.fitted[0] << " in " << next.lower[0] << " to " << next.upper[0];
//
// All are on the scale of the formula's left side, such as log(y). Fit::predict() is quicker, where
// the fitted values are enough.
#pragma once

#include <mest/options.hpp>
#include <mest/output.hpp>
#include <mest/result.hpp>

namespace mest {

struct PredictOptions {
  /// Of the intervals. The fit's own, unless it is given.
  std::optional<double> level = {};
  /// Of the new rows, for a fit that had them. By default, the column that the fit used.
  RowValues weights = {};
  RowValues sigma = {};
  /// False leaves all but `fitted` and `scale` empty.
  bool intervals = true;
  /// A factor level that the fit never saw gives NaN for its row, and not an error.
  bool allow_new_levels = false;
  int threads = 0;
};

/// One entry for each row. A row with a missing value keeps its place, as NaN.
struct Predictions {
  std::vector<double> fitted;
  /// The standard error of `fitted`, and its confidence interval.
  std::vector<double> std_error;
  std::vector<double> mean_lower;
  std::vector<double> mean_upper;
  /// The interval for a new observation, from the quantiles of the fitted noise.
  std::vector<double> lower;
  std::vector<double> upper;
  /// The row's sigma, from the fitted scale, its weight and the scale model.
  std::vector<double> scale;
  std::vector<std::string> warnings;
};

/// These throw InputError for a missing column or a new level.
Predictions predict(const Fit& fit, const Table& table, const PredictOptions& options = {});
Predictions predict(const Fit& fit, MatrixView x, const PredictOptions& options = {});

/// The formula's left side on these rows.
std::vector<double> response(const Fit& fit, const Table& table);

/// A column of the table that predictions depend on, and the levels that the fit knows if it is a
/// factor by itself or inside factor().
struct Regressor {
  std::string column;
  std::vector<std::string> levels;
};
/// Those of the formula's right side, then of the scale model. None for a fit of a matrix.
std::vector<Regressor> regressors(const Fit& fit);
/// Those, and the column of weights or sigma.
std::vector<std::string> columns_used(const Fit& fit);

/// What `mest predict` prints.
std::string to_csv(const Predictions& predictions);
void write_csv(const Predictions& predictions, const TextSink& sink);
/// Each row's fitted value, residual and robust weight, for the table that was fitted.
std::string rows_to_csv(const Fit& fit, const Table& table);

}  // namespace mest
