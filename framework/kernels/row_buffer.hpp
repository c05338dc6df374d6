// Memory with a value for each row. Faulting it in by small pages, or clearing it first, would cost
// half as much as a pass.
#pragma once

#include <mest/views.hpp>

#include <boost/core/noinit_adaptor.hpp>

#include <memory>
#include <vector>

namespace mest {

void prefer_huge_pages(void* first, std::size_t bytes);

/// Uninitialised.
std::shared_ptr<double[]> make_row_buffer(Index rows);

/// Its resize() leaves new values uninitialised.
template <class T>
using RowVector = std::vector<T, boost::noinit_adaptor<std::allocator<T>>>;

template <class T>
void reserve_rows(RowVector<T>& values, Index rows) {
  values.reserve(rows);
  prefer_huge_pages(values.data(), rows * sizeof(T));
}

/// Says that so much memory will be taken and freed over and over. Until glibc has once freed a
/// block of that size, it gives such memory back to the system, to be faulted in again each time.
void expect_scratch(std::size_t bytes);

}  // namespace mest
