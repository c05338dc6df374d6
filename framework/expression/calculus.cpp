// Rewrites a graph: derivatives, smoothing and substitution.
#include "framework/expression/graph.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace mest {
namespace {

Expr times_or_zero(const Expr& a, const Expr& b) { return make(Op::multiply_or_zero, {a, b}); }

// The derivative of f = op(a) with respect to a. Division is by shared reciprocals, since it costs
// ten multiplications.
Expr slope(const Expr& f) {
  const Expr& a = f.node().operands.front();
  const Expr& b = f.node().operands.back();
  switch (f.node().op) {
    case Op::copy: return 1.0;
    case Op::negate: return -1.0;
    case Op::abs: return make(Op::sign, {a});
    case Op::sqrt: return 0.5 * (1.0 / f);
    case Op::integer_power: return b * pow(a, b - 1.0);
    case Op::exp: return f;
    case Op::expm1: return exp(a);
    case Op::log: return 1.0 / a;
    case Op::log1p: return 1.0 / (1.0 + a);
    case Op::sin: return cos(a);
    case Op::cos: return -sin(a);
    case Op::tan: return 1.0 + f * f;
    case Op::atan: return 1.0 / (1.0 + a * a);
    case Op::tanh: return 1.0 - f * f;
    case Op::erf: return 2 * std::numbers::inv_sqrtpi * exp(-(a * a));
    case Op::erfc: return -2 * std::numbers::inv_sqrtpi * exp(-(a * a));
    case Op::lgamma: return make(Op::polygamma, {a, 0.0});
    case Op::polygamma: return make(Op::polygamma, {a, b + 1.0});
    case Op::log_pnorm: return make(Op::inverse_mills, {a});
    case Op::inverse_mills: {
      // Far to the left a + f cancels, and its asymptotic series is the more accurate.
      const Expr t = 1.0 / (a * a);
      return ifelse(a < -100.0, t * (1.0 - t * (6.0 - 50.0 * t)) - 1.0, -(f * (a + f)));
    }
    default: return 0.0;  // Comparisons and signs are flat.
  }
}

Expr differentiate(const Expr& f, const std::vector<Expr>& d) {
  const std::vector<Expr>& x = f.node().operands;
  switch (f.node().op) {
    case Op::add: return d[0] + d[1];
    case Op::subtract: return d[0] - d[1];
    case Op::multiply: return d[0] * x[1] + x[0] * d[1];
    case Op::multiply_or_zero: return times_or_zero(d[0], x[1]) + times_or_zero(x[0], d[1]);
    case Op::divide: return (d[0] - f * d[1]) * (1.0 / x[1]);
    case Op::select: return ifelse(x[0], d[1], d[2]);
    case Op::power:
      // At a base of 0 the textbook rule gives 0 * infinity where the derivative is 0.
      return times_or_zero(d[0] * x[1], pow(x[0], x[1] - 1.0)) + times_or_zero(f, x[2]) * d[1];
    case Op::sqrt: return times_or_zero(d[0], slope(f));
    default: return slope(f) * d[0];
  }
}

}  // namespace

std::vector<Expr> in_evaluation_order(std::span<const Expr> roots) {
  std::vector<Expr> order;
  std::unordered_set<std::uint64_t> seen;
  std::vector<std::pair<const Expr*, std::size_t>> path;  // With the next operand to visit.
  const auto visit = [&](const Expr& expr) {
    if (seen.insert(expr.node().hash).second) path.emplace_back(&expr, 0);
  };
  for (const Expr& root : roots) {
    visit(root);
    while (!path.empty()) {
      auto& [expr, next] = path.back();
      if (next < expr->node().operands.size()) {
        visit(expr->node().operands[next++]);
      } else {
        order.push_back(*expr);
        path.pop_back();
      }
    }
  }
  return order;
}

Expr derivative(const Expr& expr, int index) {
  return rewrite(expr, [&](const Expr& f, const std::vector<Expr>& d) -> Expr {
    if (d.empty()) return is_input(f, index) ? 1.0 : 0.0;
    return differentiate(f, d);
  });
}

Expr round_corners(const Expr& expr, int index, const Expr& width) {
  const auto soft_abs = [&](const Expr& a) { return sqrt(a * a + width * width); };
  const auto same = [](const Expr& a, const Expr& b) { return a.node().hash == b.node().hash; };
  std::unordered_set<std::uint64_t> varying{input(index).node().hash};
  return rewrite(expr, [&](const Expr& f, std::vector<Expr> x) {
    const std::vector<Expr>& old = f.node().operands;
    if (std::ranges::none_of(old, [&](const Expr& a) { return varying.contains(a.node().hash); }))
      return f;
    varying.insert(f.node().hash);
    if (f.node().op == Op::abs) return soft_abs(x[0]);
    const Op test = old[0].node().op;
    if (f.node().op == Op::select && (test == Op::less || test == Op::less_equal)) {
      const std::vector<Expr>& sides = old[0].node().operands;
      const bool is_min = same(sides[0], old[1]) && same(sides[1], old[2]);
      const bool is_max = same(sides[0], old[2]) && same(sides[1], old[1]);
      if (is_min || is_max)
        return 0.5 * (x[1] + x[2]) + (is_max ? 0.5 : -0.5) * soft_abs(x[1] - x[2]);
    }
    return make(f.node().op, std::move(x));
  });
}

bool is_number(const Expr& expr, double value) {
  return expr.node().op == Op::constant && expr.node().value == value;
}

bool is_input(const Expr& expr, int index) {
  return expr.node().op == Op::input && expr.node().value == index;
}

Expr rewrite(const Expr& root, const Rule& rule) {
  std::unordered_map<std::uint64_t, Expr> rewritten;
  for (const Expr& expr : in_evaluation_order({&root, 1})) {
    std::vector<Expr> operands;
    for (const Expr& operand : expr.node().operands) {
      operands.push_back(rewritten.at(operand.node().hash));
    }
    rewritten.emplace(expr.node().hash, rule(expr, std::move(operands)));
  }
  return rewritten.at(root.node().hash);
}

Expr rebuilt(const Expr& old, std::vector<Expr> operands) {
  return operands.empty() ? old : make(old.node().op, std::move(operands));
}

Expr substitute(const Expr& expr, int index, const Expr& replacement) {
  return rewrite(expr, [&](const Expr& f, std::vector<Expr> operands) {
    return is_input(f, index) ? replacement : rebuilt(f, std::move(operands));
  });
}

}  // namespace mest
