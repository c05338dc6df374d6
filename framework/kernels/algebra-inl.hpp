// Linear algebra on blocks. Included once for each SIMD target.
#if defined(MEST_KERNELS_ALGEBRA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_ALGEBRA_INL
#undef MEST_KERNELS_ALGEBRA_INL
#else
#define MEST_KERNELS_ALGEBRA_INL
#endif

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/read_ahead.hpp"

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

template <bool product>
HWY_INLINE double sum_of(const double* a, const double* b, Index count) {
  // They take turns, which shortens the chain of additions.
  Vec sums[4] = {all(0), all(0), all(0), all(0)};
  Index i = 0;
  for (; i + 4 * width <= count; i += 4 * width) {
    for (Index v = 0, k = i; v < 4; ++v, k += width) {
      sums[v] = product ? hn::MulAdd(load(a + k), load(b + k), sums[v]) : sums[v] + load(a + k);
    }
  }
  for (; i < count; i += width) {
    sums[0] = product ? hn::MulAdd(load(a + i), load(b + i), sums[0]) : sums[0] + load(a + i);
  }
  return total((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

inline double dot(const double* a, const double* b, Index count) {
  return b != nullptr ? sum_of<true>(a, b, count) : sum_of<false>(a, b, count);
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
  ReadAhead& ahead = read_ahead();
  Index i = 0;
  for (; i + 8 * width <= count; i += 8 * width) {
    combine_rows<8>(columns, coefficients, base, i, out);
    ahead.after(8 * columns.size);
  }
  for (; i < count; i += width) combine_rows<1>(columns, coefficients, base, i, out);
}

// Columns [first, first + size) of the product, in so many vectors of rows.
template <Index size, Index vectors>
HWY_INLINE void transform_tile(const double* triangle, Index stride, Index first, double* rows) {
  Vec sums[size * vectors];
  for (Vec& sum : sums) sum = all(0);
  for (Index j = 0; j < first + size; ++j) {
    Vec values[vectors];
    for (Index v = 0; v < vectors; ++v) values[v] = load(rows + (j * block_stride) + (v * width));
    for (Index k = 0; k < size; ++k) {
      // A value that is not finite must not reach the columns before it.
      if (j > first + k) continue;
      const Vec entry = all(triangle[((first + k) * stride) + j]);
      for (Index v = 0; v < vectors; ++v) {
        sums[(k * vectors) + v] = hn::MulAdd(values[v], entry, sums[(k * vectors) + v]);
      }
    }
  }
  for (Index k = 0; k < size; ++k) {
    for (Index v = 0; v < vectors; ++v) {
      store(sums[(k * vectors) + v], rows + ((first + k) * block_stride) + (v * width));
    }
  }
}

template <Index vectors>
void transform_rows(Columns triangle, double* rows, ReadAhead& ahead) {
  Index end = triangle.size;
  for (; end >= 4; end -= 4) {
    transform_tile<4, vectors>(triangle.data, triangle.stride, end - 4, rows);
    ahead.after(4 * vectors * end);
  }
  for (; end > 0; --end) transform_tile<1, vectors>(triangle.data, triangle.stride, end - 1, rows);
}

inline void transform(Columns triangle, Index count, double* block) {
  constexpr Index vectors = width == 8 ? 4 : 2;
  ReadAhead& ahead = read_ahead();
  Index i = 0;
  for (; i + vectors * width <= count; i += vectors * width) {
    transform_rows<vectors>(triangle, block + i, ahead);
  }
  for (; i < count; i += width) transform_rows<1>(triangle, block + i, ahead);
}

inline void sum_squares(Columns columns, Index count, double* out) {
  for (Index i = 0; i < count; i += width) {
    Vec sum = all(0);
    for (Index j = 0; j < columns.size; ++j) {
      sum = hn::MulAdd(load(columns[j] + i), load(columns[j] + i), sum);
    }
    store(sum, out + i);
  }
}

inline void reweight(const double* u, const double* psi, const double* psi_slope,
                     double psi_at_zero, Index count, double* out) {
  for (Index i = 0; i < count; i += width) {
    // Where the difference has lost its digits, the slope is the same thing.
    const Vec rise = load(psi + i) - all(psi_at_zero);
    const auto cancelled =
        hn::Or(hn::Abs(rise) <= all(1e-8 * std::abs(psi_at_zero)), load(u + i) == all(0));
    const Vec weight = hn::IfThenElse(cancelled, load(psi_slope + i), rise / load(u + i));
    store(hn::IfThenZeroElse(weight < all(0), weight), out + i);
  }
}

inline void follow_forecasts(const double* u, const double* psi_slope, Index count, double* weights,
                             double* intercepts, double* slopes) {
  for (Index i = 0; i < count; i += width) {
    const Vec rise = load(weights + i) * load(u + i);
    const Vec ratio = hn::MulAdd(load(slopes + i), load(u + i), load(intercepts + i)) / rise;
    const Vec doubt = hn::IfThenElseZero(ratio < all(1), all(1) - hn::Max(ratio, all(-1)));
    const Vec exact = load(psi_slope + i);
    const Vec weight = hn::MulAdd(doubt, hn::ZeroIfNegative(load(weights + i) - exact), exact);
    store(weight, weights + i);
    store(weight, slopes + i);
    store(hn::NegMulAdd(weight, load(u + i), rise), intercepts + i);
  }
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
