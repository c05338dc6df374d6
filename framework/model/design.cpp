#include "framework/model/design.hpp"

#include "framework/random.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mest {
namespace {

constexpr Index probes = 9;

double middle(std::array<double, probes>& values, Index count) {
  std::sort(values.begin(), values.begin() + count);
  return values[count / 2];
}

// A median of a few rows is near enough to the centre, costs no pass, and ignores fill values.
kernels::Source standardised(VectorView column, bool centre, std::span<const Index> rows) {
  kernels::Source source{.data = column.data, .stride = column.stride};
  std::array<double, probes> values{};
  Index count = 0;
  for (const Index row : rows) {
    if (column.data != nullptr && std::isfinite(column[row])) values[count++] = column[row];
  }
  const double median = middle(values, count);
  const double size = median != 0 ? median : std::max(-values[0], std::ranges::max(values));
  if (std::isnormal(size)) source.factor = std::ldexp(1, -std::ilogb(size));
  if (centre) source.shift = median * source.factor;
  return source;
}

}  // namespace

Design::Design(std::span<const VectorView> columns, VectorView response, bool with_intercept,
               std::shared_ptr<const RowSet> row_set)
    : intercept(with_intercept), rows(std::move(row_set)) {
  std::vector<Index> probed = sample_rows(rows->size, probes, 0);
  for (Index& row : probed) row = rows->data_row(row);
  sources.reserve(columns.size() + 2);
  if (intercept) sources.emplace_back();
  for (const VectorView column : columns) sources.push_back(standardised(column, intercept, probed));
  sources.push_back(standardised(response, intercept, probed));
}

}  // namespace mest
