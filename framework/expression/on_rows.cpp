#include "framework/expression/on_rows.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/program.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/numbers.hpp"

#include <algorithm>

namespace mest {

std::vector<double> evaluate_on_rows(const Expr& expr, std::span<const VectorView> columns,
                                     Index rows, std::span<const double> parameters,
                                     kernels::Maths maths) {
  const auto inputs = static_cast<int>(columns.size());
  std::vector<kernels::Source> sources;
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  const auto is_number = [](const Expr& value) { return value == value; };
  Expr marked = ifelse(is_number(expr), expr, infinity);
  for (int j = 0; j < inputs; ++j) {
    sources.push_back(source_of(columns[j]));
    marked = ifelse(is_number(input(j)), marked, not_a_number);
  }
  const Program program({&marked, 1}, inputs);
  const std::vector<double> bound = program.bind(parameters);
  std::vector<double> values(rows);
  sum_over_rows(rows, 32 + inputs, {}, [&](Index first, Index last, double* /*sums*/) {
    const Block block(inputs + 1);
    for (Index row = first; row < last; row += kernels::block_rows) {
      const Index count = std::min(kernels::block_rows, last - row);
      kernels::active().pack(sources, {row, count}, nullptr, block[0]);
      program.run(bound, block[0], block[inputs], count, maths);
      std::copy_n(block[inputs], count, &values[row]);
    }
  });
  return values;
}

}  // namespace mest
