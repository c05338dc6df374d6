#include "framework/kernels/row_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace mest {

void prefer_huge_pages([[maybe_unused]] void* first, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 1U << 21U;
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes, MADV_HUGEPAGE);
#endif
}

void expect_scratch(std::size_t bytes) {
  constexpr std::size_t most = (32U << 20U) - (1U << 16U);  // See mallopt(3), M_MMAP_THRESHOLD.
  void* volatile block = ::operator new(std::min(bytes, most));
  ::operator delete(block);
}

std::shared_ptr<double[]> make_row_buffer(Index rows) {
  auto buffer = std::make_shared_for_overwrite<double[]>(rows);
  prefer_huge_pages(buffer.get(), rows * sizeof(double));
  return buffer;
}

}  // namespace mest
