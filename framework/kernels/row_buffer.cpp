#include "framework/kernels/row_buffer.hpp"

#include <sys/mman.h>

namespace mest {

std::shared_ptr<double[]> make_row_buffer(Index rows) {
  auto buffer = std::make_shared_for_overwrite<double[]>(rows);
#ifdef MADV_HUGEPAGE
  // Faulting fresh memory in by small pages would cost half as much as a pass.
  constexpr std::size_t huge_page = 1U << 21U;
  void* first = buffer.get();
  std::size_t bytes = rows * sizeof(double);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes, MADV_HUGEPAGE);
#endif
  return buffer;
}

}  // namespace mest
