// Runs a compiled expression on a block, one operation at a time over all its rows.
// Included once for each SIMD target.
#if defined(MEST_KERNELS_INTERPRETER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_INTERPRETER_INL
#undef MEST_KERNELS_INTERPRETER_INL
#else
#define MEST_KERNELS_INTERPRETER_INL
#endif

#include "framework/kernels/maths-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

// A shared value masks the row number to 0, so one loop serves every mix of operands.
struct Stream {
  const double* data;
  Index mask;

  [[nodiscard]] HWY_INLINE Vec vector(Index row) const { return load(data + (row & mask)); }
  [[nodiscard]] HWY_INLINE double scalar(Index row) const { return data[row & mask]; }
};

HWY_INLINE Stream stream(const Memory& memory, Operand operand) {
  if (operand.space == Space::shared) return {memory.shared + (operand.index * lanes), 0};
  const double* first = operand.space == Space::input       ? memory.input
                        : operand.space == Space::temporary ? memory.temporary
                                                            : memory.output;
  return {first + (operand.index * block_stride), -1};
}

HWY_INLINE bool within(Stream a, Index count, double limit) {
  for (Index i = 0; i < count; i += width) {
    if (!hn::AllTrue(tag, hn::Abs(a.vector(i)) <= all(limit))) return false;
  }
  return true;
}

// A macro, since a lambda would not inherit the SIMD target.
#define MEST_EACH_VECTOR(expression)                                 \
  _Pragma("GCC unroll 2") for (Index i = 0; i < count; i += width) { \
    [[maybe_unused]] const Vec a = in[0].vector(i);                  \
    [[maybe_unused]] const Vec b = in[1].vector(i);                  \
    [[maybe_unused]] const Vec c = in[2].vector(i);                  \
    store((expression), out + i);                                    \
  }                                                                  \
  return true

HWY_INLINE bool run_arithmetic(Op op, const std::array<Stream, 3> in, Index count, double* out) {
  switch (op) {
    case Op::copy: MEST_EACH_VECTOR(a);
    case Op::negate: MEST_EACH_VECTOR(hn::Neg(a));
    case Op::add: MEST_EACH_VECTOR(a + b);
    case Op::subtract: MEST_EACH_VECTOR(a - b);
    case Op::multiply: MEST_EACH_VECTOR(a * b);
    case Op::multiply_or_zero: MEST_EACH_VECTOR(hn::IfThenZeroElse(a == all(0), a * b));
    case Op::divide: MEST_EACH_VECTOR(a / b);
    case Op::less: MEST_EACH_VECTOR(hn::IfThenElseZero(a < b, all(1)));
    case Op::less_equal: MEST_EACH_VECTOR(hn::IfThenElseZero(a <= b, all(1)));
    case Op::equal: MEST_EACH_VECTOR(hn::IfThenElseZero(a == b, all(1)));
    case Op::select: MEST_EACH_VECTOR(hn::IfThenElse(a == all(0), c, b));
    case Op::abs: MEST_EACH_VECTOR(hn::Abs(a));
    case Op::sign: MEST_EACH_VECTOR(hn::IfThenElse(a < all(0), all(-1), all(1)));
    case Op::sqrt: MEST_EACH_VECTOR(hn::Sqrt(a));
    default: return false;
  }
}

inline bool run_function(Op op, const std::array<Stream, 3> in, Index count, double* out) {
  constexpr double trigonometric_limit = 39000;  // Highway's.
  if ((op == Op::sin || op == Op::cos) && !within(in[0], count, trigonometric_limit)) return false;
  switch (op) {
    case Op::integer_power: MEST_EACH_VECTOR(integer_power(a, static_cast<int>(in[1].scalar(0))));
    case Op::power: MEST_EACH_VECTOR(power(a, b, c));
    case Op::exp: MEST_EACH_VECTOR(exp(a));
    case Op::expm1: MEST_EACH_VECTOR(expm1(a));
    case Op::log: MEST_EACH_VECTOR(log(a));
    case Op::log1p: MEST_EACH_VECTOR(log1p(a));
    case Op::sin: MEST_EACH_VECTOR(hn::Sin(tag, a));
    case Op::cos: MEST_EACH_VECTOR(hn::Cos(tag, a));
    case Op::atan: MEST_EACH_VECTOR(hn::Atan(tag, a));
    case Op::tanh: MEST_EACH_VECTOR(tanh(a));
    default: break;
  }
  const ErfcxSeries& series = erfcx_series();
  switch (op) {
    case Op::erf: MEST_EACH_VECTOR(erf(a, series));
    case Op::erfc: MEST_EACH_VECTOR(erfc(a, series));
    case Op::log_pnorm: MEST_EACH_VECTOR(log_pnorm(a, series));
    case Op::inverse_mills: MEST_EACH_VECTOR(inverse_mills(a, series));
    default: return false;
  }
}

#undef MEST_EACH_VECTOR

inline void run(std::span<const Instruction> instructions, Memory memory, Index count,
                Maths maths) {
  ReadAhead& ahead = read_ahead();
  for (const auto& [op, result, operands] : instructions) {
    const std::array in{stream(memory, operands[0]), stream(memory, operands[1]),
                        stream(memory, operands[2])};
    double* out = (result.space == Space::output ? memory.output : memory.temporary) +
                  (result.index * block_stride);
    ahead.after(3 * count / width);
    if (run_arithmetic(op, in, count, out)) continue;
    ahead.after(10 * count / width);
    if (maths == Maths::vector && run_function(op, in, count, out)) continue;
    for (Index i = 0; i < count; ++i) {
      out[i] = apply(op, in[0].scalar(i), in[1].scalar(i), in[2].scalar(i));
    }
  }
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
