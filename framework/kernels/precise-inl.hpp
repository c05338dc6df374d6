// Double-double arithmetic on blocks. Included once for each SIMD target.
#if defined(MEST_KERNELS_PRECISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_PRECISE_INL
#undef MEST_KERNELS_PRECISE_INL
#else
#define MEST_KERNELS_PRECISE_INL
#endif

#include "framework/kernels/algebra-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

HWY_INLINE Vec sum_error(Vec a, Vec b, Vec sum) {
  const Vec b_part = sum - a;
  return (a - (sum - b_part)) + (b - b_part);
}

HWY_INLINE Vec product_error(Vec a, Vec b, Vec product) {
#if HWY_NATIVE_FMA
  return hn::MulSub(a, b, product);
#else
  // Halves of 26 bits multiply exactly.
  const Vec a_split = a * all(0x1p27 + 1);
  const Vec b_split = b * all(0x1p27 + 1);
  const Vec a_high = a_split - (a_split - a);
  const Vec b_high = b_split - (b_split - b);
  const Vec a_low = a - a_high;
  const Vec b_low = b - b_high;
  return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
#endif
}

inline void centre_precisely(double shift, const double* row_scale, Index count, double* high,
                             double* low) {
  for (Index i = 0; i < count; i += width) {
    const Vec value = load(high + i);
    const Vec scale = load(row_scale + i);
    const Vec centred = value - all(shift);
    const Vec product = centred * scale;
    store(product, high + i);
    store(product_error(centred, scale, product) + sum_error(value, all(-shift), centred) * scale,
          low + i);
  }
}

inline DoubleDouble dot_precisely(const double* a_high, const double* a_low, const double* b_high,
                                  const double* b_low, Index count) {
  Vec high = all(0);
  Vec low = all(0);
  for (Index i = 0; i < count; i += width) {
    const Vec a = load(a_high + i);
    const Vec b = load(b_high + i);
    const Vec product = a * b;
    const Vec sum = high + product;
    const Vec error = hn::MulAdd(a, load(b_low + i), product_error(a, b, product));
    low = low + hn::MulAdd(load(a_low + i), b, error + sum_error(high, product, sum));
    high = sum;
  }
  double parts[lanes];
  store(high, parts);
  DoubleDouble result{0, total(low)};
  for (Index k = 0; k < width; ++k) {
    const DoubleDouble sum = exact_sum(result.high, parts[k]);
    result = {sum.high, result.low + sum.low};
  }
  return exact_sum(result.high, result.low);
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
