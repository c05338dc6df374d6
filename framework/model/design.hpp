#pragma once

#include <mest/views.hpp>

#include "framework/model/row_set.hpp"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace mest {

/// The columns of a linear model, read in place: the intercept if any, the others, the response.
/// Each is scaled by a power of two and, given an intercept, centred, so that neither units nor
/// offsets cost any precision.
struct Design {
  Design(std::span<const kernels::Source> columns, VectorView response, bool with_intercept,
         std::shared_ptr<const RowSet> row_set);
  /// Columns that are computed: a curve's derivatives, with its residuals as the response.
  using Generator = std::function<void(kernels::Rows rows, bool scaled, double* out)>;
  Design(Index columns, Generator make_block, std::shared_ptr<const RowSet> row_set);

  /// A block, centred and multiplied by the rows' scales, or else neither.
  void load(kernels::Rows block, bool finished, double* out) const;
  /// One centred entry of a design that is not computed.
  [[nodiscard]] double value(Index row, Index column) const;

  /// Whether a column is at its centre in about half of the rows or more, as an indicator is.
  [[nodiscard]] bool is_tied(Index column) const { return !(spreads[column] > 0); }
  /// A rough distance from the centre, within which most of a column's other values lie. It is 0
  /// for a factor's indicator, which has no far values.
  [[nodiscard]] double spread(Index column) const;

  /// The number of columns before the response.
  [[nodiscard]] Index size() const { return std::ssize(sources) - 1; }

  std::vector<kernels::Source> sources;
  /// A rough median distance of each column from its centre, or 0 if it is tied.
  std::vector<double> spreads;
  Generator generator;
  bool intercept;
  std::shared_ptr<const RowSet> rows;
};

}  // namespace mest
