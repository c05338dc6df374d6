#include "framework/model/model.hpp"

#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"

namespace mest {

Matrix Model::gather(std::span<const double> x, std::span<const Index> rows, Index columns) const {
  const Vector prepared = prepare(x);
  Matrix gathered(kernels::padded(std::ssize(rows)), columns + 1);
  const auto chunk = [&](Index first, Index last, double* /*sums*/) {
    const Block block(size() + 1);
    for (Index i = first; i < last; i += kernels::block_rows) {
      const Index count = std::min(kernels::block_rows, last - i);
      load(prepared, {0, count, &rows[i]}, block[0]);
      transform_columns(whitening(), columns, count, block[0]);
      for (Index j = 0; j <= columns; ++j) {
        std::copy_n(block[j < columns ? j : size()], kernels::padded(count), &gathered(i, j));
      }
    }
  };
  sum_over_rows(std::ssize(rows), (size() + 1) * (8 + columns / 4), {}, std::cref(chunk));
  return gathered;
}

void transform_columns(const Matrix& triangle, Index columns, Index count, double* block) {
  kernels::active().transform(columns_of(triangle, columns), kernels::padded(count), block);
}

}  // namespace mest
