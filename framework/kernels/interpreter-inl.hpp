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

  /// `line` is a multiple of `lanes`, and `lane` is less.
  [[nodiscard]] HWY_INLINE Vec vector(Index line, Index lane) const {
    return load(data + (line & mask) + lane);
  }
  [[nodiscard]] HWY_INLINE double scalar(Index row) const { return data[row & mask]; }
};

HWY_INLINE const double* address(const Memory& memory, Operand operand) {
  if (operand.space == Space::shared) return memory.shared + operand.index;
  const double* first = operand.space == Space::input       ? memory.input
                        : operand.space == Space::temporary ? memory.temporary
                                                            : memory.output;
  return first + (operand.index * block_stride);
}

// A shared value is spread over the line.
HWY_INLINE Stream stream(const Memory& memory, Operand operand, double* line) {
  const double* data = address(memory, operand);
  if (operand.space != Space::shared) return {data, -1};
  for (Index k = 0; k < lanes; k += width) store(all(*data), line + k);
  return {line, 0};
}

HWY_INLINE bool within(Stream a, Index count, double limit) {
  for (Index i = 0; i < count; i += width) {
    if (!hn::AllTrue(tag, hn::Abs(a.vector(i - (i % lanes), i % lanes)) <= all(limit)))
      return false;
  }
  return true;
}

// A macro, since a lambda would not inherit the SIMD target.
#define MEST_EACH_VECTOR(expression)                                   \
  for (Index i = 0; i < count; i += lanes) {                           \
    _Pragma("GCC unroll 2") for (Index k = 0; k < lanes; k += width) { \
      [[maybe_unused]] const Vec a = in[0].vector(i, k);               \
      [[maybe_unused]] const Vec b = in[1].vector(i, k);               \
      [[maybe_unused]] const Vec c = in[2].vector(i, k);               \
      store((expression), out + i + k);                                \
    }                                                                  \
  }                                                                    \
  return true

// The two terms have so many factors that vary. Products and sums are rounded apart, so that
// equal terms cancel exactly.
template <int first, int second>
HWY_INLINE void sum_products(const Memory& memory, const Instruction& instruction, Index count,
                             double* out) {
  const double* in[most_operands];
  for (std::size_t j = 0; j < 4 + second; ++j) in[j] = address(memory, instruction.operands[j]);
  const Vec s = all(*in[0]);
  const Vec t = all(*in[1]);
  for (Index line = 0; line < count; line += lanes) {
#pragma GCC unroll 2
    for (Index i = line; i < line + lanes; i += width) {
      const Vec left = first == 2 ? load(in[2] + i) * load(in[3] + i) : load(in[2] + i);
      Vec right = t;
      if constexpr (second == 1) right = t * load(in[4] + i);
      if constexpr (second == 2) right = t * (load(in[4] + i) * load(in[5] + i));
      store(s * left + right, out + i);
    }
  }
}

HWY_INLINE void run_products(const Memory& memory, const Instruction& instruction, Index count,
                             double* out) {
  const auto varies = [&](std::size_t j) { return instruction.operands[j].space != Space::shared; };
  if (varies(5)) return sum_products<2, 2>(memory, instruction, count, out);
  if (varies(4) && varies(3)) return sum_products<2, 1>(memory, instruction, count, out);
  if (varies(4)) return sum_products<1, 1>(memory, instruction, count, out);
  if (varies(3)) return sum_products<2, 0>(memory, instruction, count, out);
  sum_products<1, 0>(memory, instruction, count, out);
}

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
  for (const Instruction& instruction : instructions) {
    const auto& [op, result, operands] = instruction;
    double* out = (result.space == Space::output ? memory.output : memory.temporary) +
                  (result.index * block_stride);
    ahead.after(3 * count / width);
    if (op == Op::products) {
      run_products(memory, instruction, count, out);
      continue;
    }
    alignas(64) double lines[3][lanes];
    const std::array in{stream(memory, operands[0], lines[0]),
                        stream(memory, operands[1], lines[1]),
                        stream(memory, operands[2], lines[2])};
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
