#pragma once

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/read_ahead.hpp"

#include <algorithm>

#include <memory>

namespace mest {

/// Aligned working columns for one block of rows, with arbitrary contents. The memory comes from a
/// pool that each thread keeps, so a pass allocates nothing.
class Block {
 public:
  explicit Block(Index columns);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  double* operator[](Index column) const { return data_ + (column * kernels::block_stride); }
  [[nodiscard]] kernels::Columns columns(Index first, Index size) const {
    return {(*this)[first], size};
  }

  struct Storage;

 private:
  std::unique_ptr<Storage> storage_;
  double* data_;
};

/// Visits rows [first, last) of data that have `total` rows of so many columns.
template <class Visit>
void for_each_block(Index first, Index last, Index total, Index columns, const Visit& visit) {
  constexpr Index values_in_cache = 1 << 17;
  const bool streaming = total * columns > values_in_cache;
  for (; first < last; first += kernels::block_rows) {
    if (streaming) kernels::read_ahead().restart();
    visit(kernels::Rows{first, std::min(kernels::block_rows, last - first), nullptr, streaming});
  }
}

}  // namespace mest
