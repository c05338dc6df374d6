// What the fit says of each row, and how the rows are drawn.
#pragma once

#include "experiments/report/chart.hpp"
#include "experiments/report/residuals.hpp"

#include <vector>

namespace mest::reporting {

/// Each vector has an entry for each row of the data, which is NaN if the row was left out.
struct FittedRows {
  static constexpr double low_weight = 0.25;

  FittedRows(const Fit& fit, std::vector<double> responses, std::vector<double> predictions);

  [[nodiscard]] bool used(Index row) const;
  [[nodiscard]] bool down_weighted(Index row) const;
  /// A point for each row. The down-weighted stand out, and the farthest carry their numbers.
  void draw(Chart& chart, Values x, Values y) const;
  void number_the_farthest(Chart& chart, Values x, Values y) const;

  Residuals residuals;
  std::vector<double> observed;
  std::vector<double> fitted;
  /// As shares of full weight. Empty unless the loss gives such weights.
  std::vector<double> weights;
  /// A few of the rows that lie farthest from the fit, the farthest first.
  std::vector<Index> outliers;
};

}  // namespace mest::reporting
