#include "framework/model/row_set.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/program.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/random.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace mest {
namespace {

using kernels::block_rows;

void pack_rows(const RowSet& set, std::span<const kernels::Source> sources, kernels::Rows rows,
               const double* scales, const double* coefficients, double* out) {
  std::array<Index, block_rows> mapped;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  if (!set.list.empty()) {
    for (Index i = 0; i < rows.count && rows.list != nullptr; ++i)
      mapped[i] = set.list[rows.list[i]];
    rows.list = rows.list != nullptr ? mapped.data() : &set.list[rows.first];
  }
  if (coefficients == nullptr) return kernels::active().pack(sources, rows, scales, out);
  kernels::active().pack_combined(sources, rows, scales, coefficients, out);
}

}  // namespace

void RowSet::add(Index first, Index last, Index total) {
  if (first == last) return;
  const bool listed = !list.empty() || first != size;
  if (listed && list.empty()) {
    reserve_rows(list, total);
    list.append_range(std::views::iota(Index{0}, size));
  }
  if (listed) list.append_range(std::views::iota(first, last));
  size += last - first;
}

double RowSet::sum_of_log_scales() const {
  if (scales.empty()) return 0;
  static const Program logarithm(std::array{log(input(0))}, 1);
  const std::vector<double> bound = logarithm.bind({});
  double sum = 0;
  sum_over_rows(size, 8, {&sum, 1}, [&](Index first, Index last, double* sums) {
    const Block block(2);
    for (Index i = first; i < last; i += block_rows) {
      const Index count = std::min(block_rows, last - i);
      pack_scales({i, count}, block[0]);
      logarithm.run(bound, block[0], block[1], count);
      std::fill(block[1] + count, block[1] + kernels::padded(count), 0.0);
      *sums += kernels::active().dot(block[1], nullptr, kernels::padded(count));
    }
  });
  return sum;
}

RowSet RowSet::subset(std::span<const Index> rows) const {
  RowSet part;
  part.size = std::ssize(rows);
  for (const Index i : rows) {
    part.list.push_back(data_row(i));
    if (!scales.empty()) part.scales.push_back(scales[i]);
  }
  return part;
}

void RowSet::pack(std::span<const kernels::Source> sources, kernels::Rows rows, double* out) const {
  pack_rows(*this, sources, rows, nullptr, nullptr, out);
}

void RowSet::pack_scaled(std::span<const kernels::Source> sources, kernels::Rows rows, double* out,
                         const double* coefficients) const {
  if (scales.empty()) return pack_rows(*this, sources, rows, nullptr, coefficients, out);
  const Block row_scales(1);
  pack_scales(rows, row_scales[0]);
  pack_rows(*this, sources, rows, row_scales[0], coefficients, out);
}

void RowSet::pack_scales(kernels::Rows rows, double* out) const {
  const kernels::Source source{.data = scales.empty() ? nullptr : scales.data()};
  kernels::active().pack({&source, 1}, rows, nullptr, out);
}

std::vector<Index> sample_rows(Index total, Index count, std::uint64_t stream) {
  std::vector<Index> rows(std::min(total, count));
  for (Index i = 0; i < std::ssize(rows); ++i)
    rows[i] = total <= count ? i : stratified(stream, i, count, total);
  return rows;
}

std::vector<Index> sample_runs(Index total, Index count, std::uint64_t stream) {
  constexpr Index run = kernels::lanes;
  if (total < 4 * count || count % run != 0) return sample_rows(total, count, stream);
  std::vector<Index> rows;
  rows.reserve(count);
  for (const Index k : sample_rows(total / run, count / run, stream)) {
    rows.append_range(std::views::iota(k * run, (k + 1) * run));
  }
  return rows;
}

}  // namespace mest
