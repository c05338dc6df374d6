// Functions of a vector that are right on the whole real line, which Highway's are not.
// Included once for each SIMD target.
#if defined(MEST_KERNELS_MATHS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_MATHS_INL
#undef MEST_KERNELS_MATHS_INL
#else
#define MEST_KERNELS_MATHS_INL
#endif

#include "framework/kernels/algebra-inl.hpp"
#include "framework/kernels/erfcx_series.hpp"
#include "framework/kernels/precise-inl.hpp"
#include "framework/numbers.hpp"

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

HWY_INLINE Vec clamped(Vec x, double low, double high) {
  return hn::Min(hn::Max(x, all(low)), all(high));
}

HWY_INLINE Vec keep_nan(Vec x, Vec result) { return hn::IfThenElse(x == x, result, x); }

HWY_INLINE Vec exp(Vec x) { return keep_nan(x, hn::Exp(tag, clamped(x, -750, 710))); }

HWY_INLINE Vec expm1(Vec x) {
  const Vec near = hn::Expm1(tag, clamped(x, -50, 50));
  if (hn::AllTrue(tag, x <= all(50))) return near;
  return hn::IfThenElse(x <= all(50), near, exp(x));
}

// The ends of a logarithm's domain, which begins at `pole`.
HWY_INLINE Vec log_edges(Vec x, double pole, Vec inside) {
  const Vec outside = hn::IfThenElse(x == all(pole), all(-infinity), all(not_a_number));
  return hn::IfThenElse(x > all(pole), hn::IfThenElse(x < all(infinity), inside, x), outside);
}

HWY_INLINE Vec log(Vec x) { return log_edges(x, 0, hn::Log(tag, x)); }
HWY_INLINE Vec log1p(Vec x) { return log_edges(x, -1, hn::Log1p(tag, x)); }

HWY_INLINE Vec tanh(Vec x) { return keep_nan(x, hn::Tanh(tag, clamped(x, -20, 20))); }

HWY_INLINE Vec power(Vec base, Vec exponent, Vec log_magnitude) {
  const Vec magnitude = hn::IfThenElse(exponent == all(0), all(1), exp(exponent * log_magnitude));
  if (hn::AllFalse(tag, base < all(0))) return magnitude;
  const Vec half = exponent * all(0.5);
  const Vec whole = hn::IfThenElse(hn::Floor(half) == half, magnitude, hn::Neg(magnitude));
  const Vec negative = hn::IfThenElse(hn::Floor(exponent) == exponent, whole, all(not_a_number));
  return hn::IfThenElse(base < all(0), negative, magnitude);
}

HWY_INLINE Vec integer_power(Vec base, int exponent) {
  Vec result = all(1);
  for (int left = std::abs(exponent); left > 0; left /= 2) {
    if (left % 2 == 1) result = result * base;
    base = base * base;
  }
  return exponent < 0 ? all(1) / result : result;
}

// exp(x^2) erfc(x) for x >= 0.
HWY_INLINE Vec erfcx(Vec x, const ErfcxSeries& series) {
  const Vec t = all(1) - all(2 * erfcx_centre) / (x + all(erfcx_centre));
  Vec current = all(0);
  Vec previous = all(0);
  for (std::size_t k = series.size() - 1; k > 0; --k) {
    const Vec next = hn::MulAdd(t + t, current, all(series[k]) - previous);
    previous = current;
    current = next;
  }
  return hn::MulAdd(t, current, all(series[0]) - previous) / hn::MulAdd(all(2), x, all(1));
}

// exp(-factor x^2), without the error that rounding x^2 would cause.
HWY_INLINE Vec gaussian(Vec x, double factor) {
  const Vec bounded = clamped(x, -40, 40);
  const Vec square = bounded * bounded;
  const Vec error = product_error(bounded, bounded, square);
  return exp(all(-factor) * square) * hn::NegMulAdd(all(factor), error, all(1));
}

HWY_INLINE Vec erfc(Vec x, const ErfcxSeries& series) {
  const Vec tail = erfcx(hn::Abs(x), series) * gaussian(x, 1);
  return hn::IfThenElse(x < all(0), all(2) - tail, tail);
}

HWY_INLINE Vec erf(Vec x, const ErfcxSeries& series) {
  // 1 - erfc cancels near 0, where Taylor's series is quick.
  Vec taylor = all(1);
  for (int k = 12; k > 0; --k) {
    taylor = hn::NegMulAdd(x * x * all((2.0 * k - 1) / (k * (2.0 * k + 1))), taylor, all(1));
  }
  return hn::IfThenElse(hn::Abs(x) < all(0.5), all(2 * std::numbers::inv_sqrtpi) * x * taylor,
                        all(1) - erfc(x, series));
}

// Phi(-|x|) exp(x^2 / 2)
HWY_INLINE Vec scaled_normal_tail(Vec x, const ErfcxSeries& series) {
  return all(0.5) * erfcx(hn::Abs(x) * all(std::numbers::sqrt2 / 2), series);
}

// So far out that the normal density is 0 in doubles. Beside a hard edge, most rows are.
HWY_INLINE bool beyond_bell(Vec x) { return hn::AllTrue(tag, x > all(39)); }

HWY_INLINE Vec log_pnorm(Vec x, const ErfcxSeries& series) {
  if (beyond_bell(x)) return all(0);
  const Vec scaled = scaled_normal_tail(x, series);
  const Vec upper = scaled * gaussian(x, 0.5);
  const Vec rest = all(1) - upper;
  const Vec logarithm = log(hn::IfThenElse(x < all(0), scaled, rest));
  // The second term restores what rounding 1 - upper lost.
  return logarithm - hn::IfThenElse(x < all(0), all(0.5) * x * x, upper - (all(1) - rest));
}

HWY_INLINE Vec inverse_mills(Vec x, const ErfcxSeries& series) {
  if (beyond_bell(x)) return all(0);
  const Vec scaled = scaled_normal_tail(x, series);
  const Vec bell = hn::IfThenElse(x < all(0), all(1), gaussian(x, 0.5));
  return all(std::numbers::inv_sqrtpi / std::numbers::sqrt2) * bell /
         hn::IfThenElse(x < all(0), scaled, hn::NegMulAdd(scaled, bell, all(1)));
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
