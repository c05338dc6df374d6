#include "framework/kernels/block.hpp"

#include <boost/align/aligned_allocator.hpp>

#include <vector>

namespace mest {

struct Block::Storage {
  std::vector<double, boost::alignment::aligned_allocator<double, 64>> values;
  std::unique_ptr<Storage> next_spare;
};

namespace {
thread_local std::unique_ptr<Block::Storage> spare;
}  // namespace

Block::Block(Index columns) : storage_(spare ? std::move(spare) : std::make_unique<Storage>()) {
  spare = std::move(storage_->next_spare);
  const auto size = static_cast<std::size_t>(columns * kernels::block_stride);
  if (storage_->values.size() < size) storage_->values.resize(size);
  data_ = storage_->values.data();
}

Block::~Block() {
  storage_->next_spare = std::move(spare);
  spare = std::move(storage_);
}

}  // namespace mest
