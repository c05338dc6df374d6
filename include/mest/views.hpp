// Views of the caller's memory. They bind to Eigen objects without including Eigen, so only
// pointers and sizes cross into the library and the caller's compiler flags do not matter.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace mest {

using Index = std::ptrdiff_t;

template <class T>
concept HoldsDoubles = requires(const T& values) {
  { values.data() } -> std::convertible_to<const double*>;
  values.size();
};

/// Such as a std::vector or an Eigen matrix, and unlike a span or a map.
template <class T>
concept OwnsDoubles = HoldsDoubles<T> && !std::is_trivially_destructible_v<T>;

/// A std::vector, std::span, Eigen vector or column of an Eigen matrix, read in place.
struct VectorView {
  const double* data = nullptr;
  Index size = 0;
  Index stride = 1;

  VectorView() = default;
  VectorView(const double* first, Index count, Index step = 1)
      : data(first), size(count), stride(step) {}
  template <HoldsDoubles T>
  VectorView(const T& values) : data(values.data()), size(static_cast<Index>(values.size())) {
    if constexpr (requires { values.rowStride(); }) {
      static_assert(T::IsVectorAtCompileTime, "mest needs a vector here: pass matrix.col(j)");
      stride = values.innerStride();
    }
  }

  double operator[](Index i) const { return data[i * stride]; }
};

/// An Eigen matrix, map or block in either storage order, read in place.
struct MatrixView {
  const double* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 0;

  MatrixView(const double* first, Index row_count, Index column_count, Index row_step,
             Index column_step)
      : data(first),
        rows(row_count),
        columns(column_count),
        row_stride(row_step),
        column_stride(column_step) {}
  template <HoldsDoubles T>
    requires requires(const T& matrix) { matrix.rowStride(); }
  MatrixView(const T& matrix)
      : MatrixView(matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(),
                   matrix.colStride()) {}

  [[nodiscard]] VectorView column(Index j) const {
    return {data + (j * column_stride), rows, row_stride};
  }
};

}  // namespace mest
