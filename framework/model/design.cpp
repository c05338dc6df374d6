#include "framework/model/design.hpp"

#include "framework/kernels/selection.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

namespace mest {
namespace {

constexpr Index probes = 9;

double middle(std::array<double, probes>& values, Index count) {
  // count is at most `probes`, but GCC warns unless it is told.
  std::ranges::sort(std::span(values).first(std::min(count, probes)));
  return values[count / 2];
}

// A value that nearly half of the rows have, and a few probes could miss.
std::optional<double> usual_value(const kernels::Source& source, const RowSet& rows) {
  std::vector<double> values;
  for (const Index row : sample_rows(rows.size, 64, 5)) {
    if (const double value = source.value(rows.data_row(row)); std::isfinite(value))
      values.push_back(value);
  }
  if (values.empty()) return std::nullopt;
  const Clump clump = densest_clump(std::move(values), 0.4);
  return clump.width == 0 ? std::optional(clump.middle) : std::nullopt;
}

// A median of a few rows is near enough to the centre, costs no pass, and ignores fill values.
void add_standardised(kernels::Source source, std::span<const Index> rows, Design& design) {
  std::array<double, probes> values{};
  Index count = 0;
  for (const Index row : rows) {
    if (std::isfinite(source.value(row))) values[count++] = source.value(row);
  }
  double median = middle(values, count);
  const auto sorted = std::span(values).first(std::min(count, probes));
  const bool may_be_tied =
      source.data != nullptr && std::ranges::adjacent_find(sorted) != sorted.end();
  const auto usual = may_be_tied ? usual_value(source, *design.rows) : std::nullopt;
  const bool tied = usual && (design.intercept || *usual == 0);
  if (tied) median = *usual;
  const double size = median != 0 ? median : std::max(-values[0], std::ranges::max(values));
  if (std::isnormal(size)) source.factor = std::ldexp(1, -std::ilogb(size));
  if (design.intercept) source.shift = median * source.factor;
  for (double& value : values) value = std::abs((value * source.factor) - source.shift);
  design.sources.push_back(source);
  design.spreads.push_back(tied ? 0 : middle(values, count));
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
      spreads(columns + 1, 1),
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

double Design::spread(Index column) const {
  if (!is_tied(column) || sources[column].data == nullptr) return spreads[column];
  // Steps of this length visit every row once, and at any time are spread over them all.
  Index step = std::llround(real(rows->size) / std::numbers::phi);
  while (std::gcd(step, rows->size) > 1) ++step;
  std::vector<double> distances;
  for (Index k = 0, row = 0; k < rows->size && distances.size() < 25; ++k) {
    row += step - (row + step >= rows->size ? rows->size : 0);
    if (const double distance = std::abs(value(row, column)); distance > 0)
      distances.push_back(distance);
  }
  if (distances.empty()) return 0;
  // Fill values can be half of these. For normal ones, this is near their median.
  std::ranges::sort(distances);
  return 2 * distances[distances.size() / 4];
}

double Design::value(Index row, Index column) const {
  const kernels::Source& source = sources[column];
  return (source.value(rows->data_row(row)) * source.factor) - source.shift;
}

}  // namespace mest
