// Products of columns with columns, in doubles or in floats. Included once for each SIMD target.
#if defined(MEST_KERNELS_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_PRODUCTS_INL
#undef MEST_KERNELS_PRODUCTS_INL
#else
#define MEST_KERNELS_PRODUCTS_INL
#endif

#include "framework/kernels/algebra-inl.hpp"
#include "framework/kernels/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

/// A cache line, which is the widest vector.
template <class T>
inline constexpr Index line_of = lanes * sizeof(double) / sizeof(T);
template <class T>
inline constexpr Index stride_of = block_rows + line_of<T>;
template <class T>
using TagOf = hn::CappedTag<T, line_of<T>>;
inline constexpr hn::Rebind<float, Tag> narrow_tag;

HWY_INLINE Vec as_doubles(Vec sums) { return sums; }
HWY_INLINE Vec as_doubles(hn::Vec<TagOf<float>> sums) {
#if HWY_TARGET == HWY_SCALAR
  return hn::PromoteTo(tag, sums);
#else
  return hn::PromoteTo(tag, hn::LowerHalf(narrow_tag, sums) + hn::UpperHalf(narrow_tag, sums));
#endif
}

// Leaves the total of vector k in lane k of the array, with far fewer shuffles than one by one.
template <Index size>
HWY_INLINE void totals(Vec (&sums)[size], double* out) {
  constexpr Index vectors = (size + width - 1) / width;
#if HWY_TARGET == HWY_AVX2
  // Shuffles across the halves of a vector are slow there, so they come last.
  const auto at = [](Index k) { return std::min(k, size - 1); };
#pragma GCC unroll 4
  for (Index k = 0; k < vectors; ++k) {
    Vec pairs[2];
    for (Index half = 0; half < 2; ++half) {
      const Vec a = sums[at((4 * k) + (2 * half))];
      const Vec b = sums[at((4 * k) + (2 * half) + 1)];
      pairs[half] = hn::InterleaveLower(tag, a, b) + hn::InterleaveUpper(tag, a, b);
    }
    sums[k] = hn::ConcatLowerLower(tag, pairs[1], pairs[0]) +
              hn::ConcatUpperUpper(tag, pairs[1], pairs[0]);
  }
#elif HWY_TARGET != HWY_SCALAR
  Index left = size;
#pragma GCC unroll 4
  for (Index span = width; span > 1; span /= 2) {
#pragma GCC unroll 16
    for (Index k = 0; k < left; k += 2) {
      const Vec next = k + 1 < left ? sums[k + 1] : all(0);
      sums[k / 2] = hn::ConcatEven(tag, next, sums[k]) + hn::ConcatOdd(tag, next, sums[k]);
    }
    left = (left + 1) / 2;
  }
#endif
  for (Index k = 0; k < vectors; ++k) store(sums[k], out + (k * width));
}

template <Index a_size, Index b_size, class T>
HWY_INLINE void cross_tile(ColumnsOf<T> a, ColumnsOf<T> b, Index count, double* out,
                           Index out_stride) {
  constexpr TagOf<T> own;
  constexpr Index step = hn::MaxLanes(own);
  constexpr Index size = a_size * b_size;
  // A small tile keeps several sets of sums, to hide the latency of their additions.
  constexpr Index sets = std::min<Index>(size <= 6 ? 2 : 1, lanes / width);
  hn::Vec<TagOf<T>> partial[sets * size];
#pragma GCC unroll 24
  for (auto& sum : partial) sum = hn::Zero(own);
  for (Index first = 0; first < count; first += sets * step) {
    for (Index set = 0, i = first; set < sets; ++set, i += step) {
      hn::Vec<TagOf<T>> b_values[b_size];
      for (Index k = 0; k < b_size; ++k) b_values[k] = hn::LoadU(own, b[k] + i);
      for (Index j = 0; j < a_size; ++j) {
        const auto a_value = hn::LoadU(own, a[j] + i);
        for (Index k = 0; k < b_size; ++k) {
          auto& sum = partial[(set * size) + (k * a_size) + j];
          sum = hn::MulAdd(a_value, b_values[k], sum);
        }
      }
    }
  }
  Vec sums[size];
#pragma GCC unroll 24
  for (Index k = 0; k < size; ++k)
    sums[k] = as_doubles(sets > 1 ? partial[k] + partial[((sets - 1) * size) + k] : partial[k]);
  double tile[padded(a_size * b_size)];
  totals(sums, tile);
  for (Index k = 0; k < b_size; ++k, out += out_stride) {
    if constexpr (a_size == width) {
      store(load(out) + sums[k], out);
    } else {
      for (Index j = 0; j < a_size; ++j) out[j] += tile[(k * a_size) + j];
    }
  }
}

template <Index b_size, class T>
void cross_panel(ColumnsOf<T> a, ColumnsOf<T> b, Index count, double* out, Index out_stride) {
  if constexpr (b_size > 1) {
    if (b.size < b_size) return cross_panel<b_size - 1>(a, b, count, out, out_stride);
  }
  Index j = 0;
  for (ReadAhead* ahead = a.size >= 4 ? &read_ahead() : nullptr; j + 4 <= a.size; j += 4) {
    cross_tile<4, b_size>(a.part(j, 4), b, count, out + j, out_stride);
    ahead->after(4 * b_size * count / hn::MaxLanes(TagOf<T>()));
  }
  if (j + 2 <= a.size) {
    cross_tile<2, b_size>(a.part(j, 2), b, count, out + j, out_stride);
    j += 2;
  }
  if (j < a.size) cross_tile<1, b_size>(a.part(j, 1), b, count, out + j, out_stride);
}

inline void project(Columns columns, const double* v, Index count, double* out) {
  cross_panel<1>(columns, {v, 1}, count, out, 0);
}

template <class T>
HWY_INLINE void weigh(const T* column, const T* weights, Index count, T* out) {
  constexpr TagOf<T> own;
#pragma GCC unroll 2
  for (Index i = 0; i < count; i += hn::MaxLanes(own)) {
    hn::Store(hn::LoadU(own, column + i) * hn::LoadU(own, weights + i), own, out + i);
  }
}

// On up to a block of rows.
template <class T>
void cross_block(ColumnsOf<T> a, ColumnsOf<T> b, const T* weights, Index count, bool upper,
                 double* out, Index out_stride) {
  // As many columns of b as leave a tile's sums in registers.
  constexpr Index panel_size = width == 8 ? 6 : 3;
  // So many columns of a stay in the L2 cache while all of b goes by.
  constexpr Index resident = 108 * sizeof(double) / sizeof(T);
  alignas(64) T weighted[panel_size * stride_of<T>];
  for (Index first = 0; first < a.size; first += resident) {
    const Index last = std::min(first + resident, a.size);
    for (Index k = upper ? first : 0; k < b.size; k += panel_size) {
      ColumnsOf<T> panel = b.part(k, std::min(panel_size, b.size - k));
      if (weights != nullptr) {
        for (Index j = 0; j < panel.size; ++j) {
          weigh(panel[j], weights, count, weighted + (j * stride_of<T>));
        }
        panel = {weighted, panel.size, stride_of<T>};
      }
      const Index end = upper ? std::min(last, k + panel.size) : last;
      cross_panel<panel_size>(a.part(first, end - first), panel, count,
                              out + (k * out_stride) + first, out_stride);
    }
  }
}

inline void cross(Columns a, Columns b, const double* weights, Index count, bool upper, double* out,
                  Index out_stride) {
  for (Index i = 0; i < count; i += block_rows) {
    cross_block<double>({a.data + i, a.size, a.stride}, {b.data + i, b.size, b.stride},
                        weights != nullptr ? weights + i : nullptr, std::min(block_rows, count - i),
                        upper, out, out_stride);
  }
}

// Pads to a whole line. Tiny values become 0, since their products would be slow subnormals.
HWY_INLINE void to_floats(const double* column, Index count, float* out) {
#pragma GCC unroll 2
  for (Index i = 0; i < count; i += width) {
    const Vec value = load(column + i);
    const Vec kept = hn::IfThenZeroElse(hn::Abs(value) < all(least_rough_value), value);
    hn::Store(hn::DemoteTo(narrow_tag, kept), narrow_tag, out + i);
  }
  for (Index i = 0; i < lanes; i += width)
    hn::Store(hn::Zero(narrow_tag), narrow_tag, out + count + i);
}

inline void gram(Columns z, const double* weights, Index count, Precision precision, double* out) {
  if (precision == Precision::full) return cross(z, z, weights, count, true, out, z.size);
  constexpr Index stride = stride_of<float>;
  const Block memory(((z.size + 1) * stride / (2 * block_stride)) + 1);
  auto* const floats = reinterpret_cast<float*>(memory[0]);  // Only vectors touch it.
  const ColumnsOf<float> columns{floats + stride, z.size, stride};
  for (Index i = 0; i < count; i += block_rows) {
    const Index rows = std::min(block_rows, count - i);
    if (weights != nullptr) to_floats(weights + i, rows, floats);
    for (Index j = 0; j < z.size; ++j) to_floats(z[j] + i, rows, floats + ((j + 1) * stride));
    cross_block(columns, columns, weights != nullptr ? floats : nullptr,
                rows + (rows % line_of<float>), true, out, z.size);
  }
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
