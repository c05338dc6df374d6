// Builds the nodes of the graph.
#include "framework/expression/graph.hpp"
#include "framework/random.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

namespace mest {
namespace {

constexpr double largest_integer_power = 64;

Expr new_node(Op op, double value, std::vector<Expr> operands) {
  std::uint64_t hash =
      scramble(static_cast<std::uint64_t>(op), std::bit_cast<std::uint64_t>(value));
  for (const Expr& operand : operands) hash = scramble(hash, operand.node().hash);
  return Expr(std::make_shared<const Expr::Node>(
      Expr::Node{.op = op, .value = value, .operands = std::move(operands), .hash = hash}));
}

bool is_constant(const Expr& a) { return a.node().op == Op::constant; }
bool same(const Expr& a, const Expr& b) { return a.node().hash == b.node().hash; }

std::optional<Expr> simplified_product(const Expr& a, const Expr& b) {
  if (is_number(a, 0) || is_number(b, 1)) return a;
  if (is_number(b, 0) || is_number(a, 1)) return b;
  if (is_number(a, -1)) return -b;
  if (is_number(b, -1)) return -a;
  return std::nullopt;
}

// Derivatives are mostly zeros and ones: dropping them keeps the programs short.
std::optional<Expr> simplified(Op op, const std::vector<Expr>& operands) {
  const Expr& a = operands.front();
  const Expr& last = operands.back();
  switch (op) {
    case Op::negate:
      if (a.node().op == Op::negate) return a.node().operands[0];
      break;
    case Op::add:
      if (is_number(a, 0)) return last;
      if (is_number(last, 0)) return a;
      if (last.node().op == Op::negate) return a - last.node().operands[0];
      break;
    case Op::subtract:
      if (is_number(a, 0)) return -last;
      if (is_number(last, 0)) return a;
      break;
    case Op::multiply:
    case Op::multiply_or_zero: return simplified_product(a, last);
    case Op::divide:
      if (is_number(a, 0) || is_number(last, 1)) return a;
      break;
    case Op::select:
      if (is_constant(a) || same(operands[1], last)) return is_number(a, 0) ? last : operands[1];
      break;
    case Op::abs:
      if (a.node().op == Op::abs || a.node().op == Op::sqrt) return a;
      break;
    default: break;
  }
  return std::nullopt;
}

}  // namespace

Expr::Expr(double constant) : Expr(new_node(Op::constant, constant, {})) {}

Expr input(int index) { return new_node(Op::input, index, {}); }

Expr make(Op op, std::vector<Expr> operands) {
  if (std::ranges::all_of(operands, is_constant)) {
    std::array<double, 3> values{};
    std::ranges::transform(operands, values.begin(), [](const Expr& a) { return a.node().value; });
    return apply(op, values[0], values[1], values[2]);
  }
  if (auto simpler = simplified(op, operands)) return *simpler;
  // One order for commuting operands lets a + b and b + a be computed once.
  if ((op == Op::add || op == Op::multiply) && operands[0].node().hash > operands[1].node().hash) {
    std::swap(operands[0], operands[1]);
  }
  return new_node(op, 0, std::move(operands));
}

Expr operator-(const Expr& a) { return make(Op::negate, {a}); }
Expr operator+(const Expr& a, const Expr& b) { return make(Op::add, {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return make(Op::subtract, {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return make(Op::multiply, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return make(Op::divide, {a, b}); }
Expr operator<(const Expr& a, const Expr& b) { return make(Op::less, {a, b}); }
Expr operator<=(const Expr& a, const Expr& b) { return make(Op::less_equal, {a, b}); }
Expr operator==(const Expr& a, const Expr& b) { return make(Op::equal, {a, b}); }

Expr ifelse(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return make(Op::select, {condition, then, otherwise});
}
Expr min(const Expr& a, const Expr& b) { return ifelse(b < a, b, a); }
Expr max(const Expr& a, const Expr& b) { return ifelse(a < b, b, a); }

Expr pow(const Expr& base, const Expr& exponent) {
  if (is_number(exponent, 0)) return 1.0;
  if (is_number(exponent, 1)) return base;
  if (is_number(exponent, 2)) return base * base;
  if (is_number(exponent, 0.5)) return sqrt(base);
  const double value = exponent.node().value;
  if (is_constant(exponent) && value == std::round(value) &&
      std::abs(value) <= largest_integer_power) {
    return make(Op::integer_power, {base, exponent});
  }
  return make(Op::power, {base, exponent, log(abs(base))});
}

Expr abs(const Expr& a) { return make(Op::abs, {a}); }
Expr sqrt(const Expr& a) { return make(Op::sqrt, {a}); }
Expr exp(const Expr& a) { return make(Op::exp, {a}); }
Expr expm1(const Expr& a) { return make(Op::expm1, {a}); }
Expr log(const Expr& a) { return make(Op::log, {a}); }
Expr log1p(const Expr& a) { return make(Op::log1p, {a}); }
Expr sin(const Expr& a) { return make(Op::sin, {a}); }
Expr cos(const Expr& a) { return make(Op::cos, {a}); }
Expr tan(const Expr& a) { return make(Op::tan, {a}); }
Expr atan(const Expr& a) { return make(Op::atan, {a}); }
Expr sinh(const Expr& a) { return 0.5 * (expm1(a) - expm1(-a)); }
Expr cosh(const Expr& a) { return 0.5 * (exp(a) + exp(-a)); }
Expr tanh(const Expr& a) { return make(Op::tanh, {a}); }
Expr erf(const Expr& a) { return make(Op::erf, {a}); }
Expr erfc(const Expr& a) { return make(Op::erfc, {a}); }
Expr lgamma(const Expr& a) { return make(Op::lgamma, {a}); }
Expr log_pnorm(const Expr& a) { return make(Op::log_pnorm, {a}); }

Expr log_sum_exp(const Expr& a, const Expr& b) { return max(a, b) + log1p(exp(-abs(a - b))); }

}  // namespace mest
