#pragma once

#include "framework/kernels/kernels.hpp"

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

}  // namespace mest
