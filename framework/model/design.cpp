#include "framework/model/design.hpp"

#include "framework/random.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mest {
namespace {

constexpr Index probes = 9;

double middle(std::array<double, probes>& values, Index count) {
  // count is at most `probes`, but GCC warns unless it is told.
  std::ranges::sort(std::span(values).first(std::min(count, probes)));
  return values[count / 2];
}

// A median of a few rows is near enough to the centre, costs no pass, and ignores fill values.
void add_standardised(kernels::Source source, std::span<const Index> rows, Design& design) {
  std::array<double, probes> values{};
  Index count = 0;
  for (const Index row : rows) {
    if (std::isfinite(source.value(row))) values[count++] = source.value(row);
  }
  const double median = middle(values, count);
  const double size = median != 0 ? median : std::max(-values[0], std::ranges::max(values));
  if (std::isnormal(size)) source.factor = std::ldexp(1, -std::ilogb(size));
  if (design.intercept) source.shift = median * source.factor;
  for (double& value : values) value = std::abs((value * source.factor) - source.shift);
  design.sources.push_back(source);
  design.spreads.push_back(middle(values, count));
}

}  // namespace

Design::Design(std::span<const kernels::Source> columns, VectorView response, bool with_intercept,
               std::shared_ptr<const RowSet> row_set)
    : intercept(with_intercept), rows(std::move(row_set)) {
  std::vector<Index> probed = sample_rows(rows->size, probes, 0);
  for (Index& row : probed) row = rows->data_row(row);
  sources.reserve(columns.size() + 2);
  spreads.reserve(columns.size() + 2);
  sources.resize(intercept ? 1 : 0);
  spreads.resize(sources.size());
  for (const kernels::Source& column : columns) add_standardised(column, probed, *this);
  add_standardised(source_of(response), probed, *this);
}

Design::Design(Index columns, Generator make_block, std::shared_ptr<const RowSet> row_set)
    : sources(columns + 1),
      generator(std::move(make_block)),
      intercept(false),
      rows(std::move(row_set)) {}

void Design::load(kernels::Rows block, bool finished, double* out) const {
  if (generator) return generator(block, finished, out);
  if (finished) return rows->pack_scaled(sources, block, out);
  std::vector<kernels::Source> uncentred = sources;
  for (kernels::Source& source : uncentred) source.shift = 0;
  rows->pack(uncentred, block, out);
}

double Design::value(Index row, Index column) const {
  const kernels::Source& source = sources[column];
  return (source.value(rows->data_row(row)) * source.factor) - source.shift;
}

}  // namespace mest
