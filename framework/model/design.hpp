#pragma once

#include <mest/views.hpp>

#include "framework/model/row_set.hpp"

#include <memory>
#include <span>
#include <vector>

namespace mest {

/// The columns of a linear model, read in place: the intercept if any, the others, the response.
/// Each is scaled by a power of two and, given an intercept, centred, so that neither units nor
/// offsets cost any precision.
struct Design {
  Design(std::span<const VectorView> columns, VectorView response, bool with_intercept,
         std::shared_ptr<const RowSet> row_set);

  /// The number of columns before the response.
  [[nodiscard]] Index size() const { return std::ssize(sources) - 1; }

  std::vector<kernels::Source> sources;
  bool intercept;
  std::shared_ptr<const RowSet> rows;
};

}  // namespace mest
