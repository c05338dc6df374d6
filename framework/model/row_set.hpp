#pragma once

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/row_buffer.hpp"

#include <span>
#include <vector>

namespace mest {

/// The rows of the data that take part in a fit, numbered from 0, with their precisions.
struct RowSet {
  Index size = 0;
  /// The row of the data behind each. Empty where that is the leading rows in order.
  RowVector<Index> list;
  /// What multiplies each row to give all the same scale: sqrt(w), or 1 / sigma. Empty means 1.
  RowVector<double> scales;

  /// Appends later rows [first, last) of the data's `total`. The list is begun only once a row has
  /// been skipped.
  void add(Index first, Index last, Index total);

  [[nodiscard]] Index data_row(Index i) const { return list.empty() ? i : list[i]; }
  [[nodiscard]] double scale(Index i) const { return scales.empty() ? 1 : scales[i]; }
  [[nodiscard]] double sum_of_log_scales() const;
  [[nodiscard]] RowSet subset(std::span<const Index> rows) const;

  /// Copies these of the set's rows into a block, as they are.
  void pack(std::span<const kernels::Source> sources, kernels::Rows rows, double* out) const;
  /// The same, with each row multiplied by its scale. With `coefficients`, the other columns times
  /// them are added to the last.
  void pack_scaled(std::span<const kernels::Source> sources, kernels::Rows rows, double* out,
                   const double* coefficients = nullptr) const;
  /// The rows' scales, padded with zeros.
  void pack_scales(kernels::Rows rows, double* out) const;
};

/// About evenly spread rows of `total`, in order; all of them if there are no more than `count`.
std::vector<Index> sample_rows(Index total, Index count, std::uint64_t stream);
/// The same in short runs of neighbours, which share the cache lines that must be fetched for them.
std::vector<Index> sample_runs(Index total, Index count, std::uint64_t stream);

}  // namespace mest
