// Packing and linear algebra on blocks. Included once for each SIMD target.
#if defined(MEST_KERNELS_ALGEBRA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_ALGEBRA_INL
#undef MEST_KERNELS_ALGEBRA_INL
#else
#define MEST_KERNELS_ALGEBRA_INL
#endif

#include "framework/kernels/kernels.hpp"

#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, lanes>;
using Vec = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr Index width = hn::MaxLanes(tag);

HWY_INLINE Vec load(const double* from) { return hn::LoadU(tag, from); }
HWY_INLINE void store(Vec value, double* to) { hn::StoreU(value, tag, to); }
HWY_INLINE Vec all(double value) { return hn::Set(tag, value); }
HWY_INLINE double total(Vec value) { return hn::GetLane(hn::SumOfLanes(tag, value)); }

inline void multiply(const double* a, const double* b, double factor, Index count, double* out) {
  for (Index i = 0; i < count; i += width) {
    const Vec scaled = load(a + i) * all(factor);
    store(b != nullptr ? scaled * load(b + i) : scaled, out + i);
  }
}

inline double dot(const double* a, const double* b, Index count) {
  Vec sum = all(0);
  Vec other = all(0);  // The two take turns, which halves the chain of additions.
#pragma GCC unroll 2
  for (Index i = 0; i < count; i += width) {
    const Vec next =
        b != nullptr ? hn::MulAdd(load(a + i), load(b + i), other) : other + load(a + i);
    other = sum;
    sum = next;
  }
  return total(sum + other);
}

inline void pack_column(const Source source, const Rows rows, double* HWY_RESTRICT out) {
  Index i = 0;
  if (source.is_constant()) {
    for (; i < rows.count; i += width) store(all(1), out + i);
  } else if (source.codes != nullptr) {
    for (; rows.list == nullptr && source.stride == 1 && i + width <= rows.count; i += width) {
      const Vec value = source.data != nullptr ? load(source.data + rows.first + i) : all(1);
      const auto in_level = load(source.codes + rows.first + i) == all(source.level);
      store(hn::MulSub(hn::IfThenElseZero(in_level, value), all(source.factor), all(source.shift)),
            out + i);
    }
    for (; i < rows.count; ++i) {
      const Index row = rows.list != nullptr ? rows.list[i] : rows.first + i;
      out[i] = source.value(row) * source.factor - source.shift;
    }
  } else if (rows.list == nullptr && source.stride == 1) {
    const double* from = source.data + rows.first;
    for (; i + width <= rows.count; i += width) {
      // There are more columns than the hardware follows streams, so ask for the next block.
      __builtin_prefetch(from + i + block_rows, 0, 3);
      store(hn::MulSub(load(from + i), all(source.factor), all(source.shift)), out + i);
    }
  }
  for (; i < rows.count; ++i) {
    const Index row = rows.list != nullptr ? rows.list[i] : rows.first + i;
    out[i] = source.data[row * source.stride] * source.factor - source.shift;
  }
  std::fill(out + rows.count, out + padded(rows.count), 0.0);
}

inline void pack(std::span<const Source> sources, Rows rows, const double* row_scale, double* out) {
  for (const Source& source : sources) {
    pack_column(source, rows, out);
    if (row_scale != nullptr) multiply(out, row_scale, 1, padded(rows.count), out);
    out += block_stride;
  }
}

// Several vectors of rows at once hide the latency of the chain of additions.
template <Index vectors>
HWY_INLINE void combine_rows(Columns columns, const double* coefficients, const double* base,
                             Index first, double* out) {
  Vec sums[vectors];
  for (Index v = 0; v < vectors; ++v) {
    sums[v] = base != nullptr ? load(base + first + (v * width)) : all(0);
  }
  for (Index j = 0; j < columns.size; ++j) {
    const Vec coefficient = all(coefficients[j]);
    for (Index v = 0; v < vectors; ++v) {
      sums[v] = hn::MulAdd(load(columns[j] + first + (v * width)), coefficient, sums[v]);
    }
  }
  for (Index v = 0; v < vectors; ++v) store(sums[v], out + first + (v * width));
}

inline void combine(Columns columns, const double* coefficients, const double* base, Index count,
                    double* out) {
  Index i = 0;
  for (; i + 8 * width <= count; i += 8 * width)
    combine_rows<8>(columns, coefficients, base, i, out);
  for (; i < count; i += width) combine_rows<1>(columns, coefficients, base, i, out);
}

// Leaves the total of vector k in lane k of the array, with far fewer shuffles than one by one.
template <Index size>
HWY_INLINE void totals(Vec (&sums)[size], double* out) {
  constexpr Index vectors = (size + width - 1) / width;
#if HWY_TARGET != HWY_SCALAR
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

template <Index a_size, Index b_size>
HWY_INLINE void cross_tile(Columns a, Columns b, Index count, double* out, Index out_stride) {
  Vec sums[a_size * b_size];
  for (Vec& sum : sums) sum = all(0);
  for (Index i = 0; i < count; i += width) {
    Vec b_values[b_size];
    for (Index k = 0; k < b_size; ++k) b_values[k] = load(b[k] + i);
    for (Index j = 0; j < a_size; ++j) {
      const Vec a_value = load(a[j] + i);
      for (Index k = 0; k < b_size; ++k) {
        sums[(k * a_size) + j] = hn::MulAdd(a_value, b_values[k], sums[(k * a_size) + j]);
      }
    }
  }
  double tile[padded(a_size * b_size)];
  totals(sums, tile);
  for (Index k = 0; k < b_size; ++k) {
    for (Index j = 0; j < a_size; ++j) out[(k * out_stride) + j] += tile[(k * a_size) + j];
  }
}

template <Index b_size>
void cross_panel(Columns a, Columns b, Index count, double* out, Index out_stride) {
  if constexpr (b_size > 1) {
    if (b.size < b_size) return cross_panel<b_size - 1>(a, b, count, out, out_stride);
  }
  Index j = 0;
  for (; j + 4 <= a.size; j += 4) {
    cross_tile<4, b_size>({a[j], 4, a.stride}, b, count, out + j, out_stride);
  }
  if (j + 2 <= a.size) {
    cross_tile<2, b_size>({a[j], 2, a.stride}, b, count, out + j, out_stride);
    j += 2;
  }
  if (j < a.size) cross_tile<1, b_size>({a[j], 1, a.stride}, b, count, out + j, out_stride);
}

inline void project(Columns columns, const double* v, Index count, double* out) {
  cross_panel<1>(columns, {v, 1}, count, out, 0);
}

inline void cross(Columns a, Columns b, const double* weights, Index count, bool upper, double* out,
                  Index out_stride) {
  // As many columns as leave a tile's sums in registers.
  constexpr Index panel_size = width == 8 ? 6 : 3;
  alignas(64) double weighted[panel_size * block_stride];
  for (Index k = 0; k < b.size; k += panel_size) {
    Columns panel{b[k], std::min(panel_size, b.size - k), b.stride};
    if (weights != nullptr) {
      for (Index j = 0; j < panel.size; ++j) {
        multiply(panel[j], weights, 1, count, weighted + (j * block_stride));
      }
      panel = {weighted, panel.size};
    }
    cross_panel<panel_size>({a.data, upper ? k + panel.size : a.size, a.stride}, panel, count,
                            out + (k * out_stride), out_stride);
  }
}

inline Filtered filter(std::span<const double> values, bool magnitudes, double low, double high,
                       double* out) {
  Filtered counts;
  Index i = 0;
  for (; i + width <= std::ssize(values); i += width) {
    const Vec value = magnitudes ? hn::Abs(load(&values[i])) : load(&values[i]);
    const auto within = hn::And(value >= all(low), value <= all(high));
    counts.below += static_cast<Index>(hn::CountTrue(tag, value < all(low)));
    if (out != nullptr) hn::CompressStore(value, within, tag, out + counts.kept);
    counts.kept += static_cast<Index>(hn::CountTrue(tag, within));
  }
  for (; i < std::ssize(values); ++i) {
    const double value = magnitudes ? std::abs(values[i]) : values[i];
    counts.below += static_cast<Index>(value < low);
    if (out != nullptr) out[counts.kept] = value;
    counts.kept += static_cast<Index>(value >= low) & static_cast<Index>(value <= high);
  }
  return counts;
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
