#include "framework/data/formula.hpp"
#include "framework/expression/program.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace mest {

VectorView TermValues::of(const Term& term, const Table& table) {
  if (!term.transform) return table.numbers(term.variables.front());
  std::vector<kernels::Source> sources;
  for (const std::string& name : term.variables) sources.push_back({.data = table.numbers(name).data()});
  const Index inputs = std::ssize(sources);
  const Program program({&*term.transform, 1}, static_cast<int>(inputs));
  const std::vector<double> bound = program.bind({});
  std::vector<double>& values = computed_.emplace_back(table.rows());
  sum_over_rows(table.rows(), 64, {}, [&](Index first, Index last, double* /*sums*/) {
    const Block block(inputs + 1);
    for (Index row = first; row < last; row += kernels::block_rows) {
      const Index count = std::min(kernels::block_rows, last - row);
      kernels::active().pack(sources, {row, count}, nullptr, block[0]);
      // An ill-conditioned design magnifies the last bit, so these are the C library's own.
      program.run(bound, block[0], block[inputs], count, kernels::Maths::c_library);
      for (Index i = 0; i < count; ++i) {
        double& value = values[row + i] = std::isnan(block[inputs][i]) ? infinity : block[inputs][i];
        for (Index j = 0; j < inputs; ++j) value = std::isnan(block[j][i]) ? not_a_number : value;
      }
    }
  });
  return values;
}

}  // namespace mest
