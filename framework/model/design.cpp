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

struct Centre {
  double value;
  double spread;  // 0 if it is tied.
};

// Where many rows share a value, a few probes could miss it or be swamped by it.
std::optional<Centre> centre_among_ties(const kernels::Source& source, const RowSet& rows) {
  std::vector<double> values;
  for (const Index row : sample_rows(rows.size, 64, 5)) {
    if (const double value = source.value(rows.data_row(row)); std::isfinite(value))
      values.push_back(value);
  }
  if (values.empty()) return std::nullopt;
  const Clump usual = densest_clump(values, 0.4);
  if (usual.width > 0) return Centre{usual.middle, usual.width / 2};
  const std::size_t tied = std::erase(values, usual.middle);
  if (3 * values.size() < 2 * tied) return Centre{usual.middle, 0};
  // A fill value lies far from the others, which would lose their digits if centred on it.
  const Clump rest = densest_clump(std::move(values), 0.5);
  const bool is_fill = rest.width > 0 && std::abs(rest.middle - usual.middle) > 100 * rest.width;
  return is_fill ? Centre{rest.middle, rest.width / 2} : Centre{usual.middle, 0};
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
  auto centre = may_be_tied ? centre_among_ties(source, *design.rows) : std::nullopt;
  if (centre && !design.intercept && centre->value != 0) centre.reset();
  if (centre) median = centre->value;
  const double size = median != 0 ? median : std::max(-values[0], std::ranges::max(values));
  if (std::isnormal(size)) source.factor = std::ldexp(1, -std::ilogb(size));
  if (design.intercept) source.shift = median * source.factor;
  for (double& value : values) value = std::abs((value * source.factor) - source.shift);
  design.sources.push_back(source);
  design.spreads.push_back(centre ? centre->spread * source.factor : middle(values, count));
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
  const double rounding = 16 * epsilon * std::abs(sources[column].shift);
  std::vector<double> distances;
  for (Index k = 0, row = 0; k < rows->size && distances.size() < 25; ++k) {
    row += step - (row + step >= rows->size ? rows->size : 0);
    if (const double distance = std::abs(value(row, column)); distance > rounding)
      distances.push_back(distance);
  }
  if (distances.empty()) return 0;
  std::ranges::sort(distances);
  // What arithmetic leaves of 0 would make every true value seem wild.
  const double dust = std::min(1e-10 * distances.back(), 1e-13 * sources[column].factor);
  distances.erase(distances.begin(), std::ranges::lower_bound(distances, dust));
  // Fill values can be half of these. For normal ones, this is near their median.
  return 2 * distances[distances.size() / 4];
}

double Design::value(Index row, Index column) const {
  const kernels::Source& source = sources[column];
  return (source.value(rows->data_row(row)) * source.factor) - source.shift;
}

}  // namespace mest
