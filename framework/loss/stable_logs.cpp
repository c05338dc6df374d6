#include "framework/loss/stable_logs.hpp"

#include "framework/expression/graph.hpp"
#include "framework/loss/shape_scale.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mest {
namespace {

class Logarithms {
 public:
  explicit Logarithms(std::span<const Shape> shapes) : shapes_(shapes) {
    for (const Shape& shape : shapes) starts_.push_back(shape.start);
  }

  [[nodiscard]] bool fails_in_a_tail(const Expr& expr) const {
    return !std::isfinite(value_at(expr, -1e6, starts_) + value_at(expr, 1e6, starts_));
  }

  // Of sums and products of exponentials and positive weights. Nothing for any other expression.
  [[nodiscard]] std::optional<Expr> of(const Expr& expr, int depth = 0) const {
    constexpr int deepest = 12;  // A graph shares its nodes, so the work can double at each level.
    const auto& [op, value, operands, hash] = expr.node();
    if (op == Op::exp) return operands[0];
    if (op == Op::erfc) return std::numbers::ln2 + log_pnorm(-std::numbers::sqrt2 * operands[0]);
    if (is_weight(expr)) return log(expr);
    if (depth == deepest || (op != Op::add && op != Op::multiply && op != Op::divide))
      return std::nullopt;
    const std::optional<Expr> a = of(operands[0], depth + 1);
    const std::optional<Expr> b = a ? of(operands[1], depth + 1) : a;
    if (!b) return std::nullopt;
    if (op == Op::add) return log_sum_exp(*a, *b);
    return op == Op::multiply ? *a + *b : *a - *b;
  }

 private:
  static double value_at(const Expr& expr, double u, std::span<const double> shapes) {
    Expr folded = substitute(expr, 0, u);
    for (int index = 1; const double shape : shapes) folded = substitute(folded, index++, shape);
    return folded.node().value;
  }

  // Free of u, and positive at both ends of each shape's range.
  [[nodiscard]] bool is_weight(const Expr& expr) const {
    const auto is_u = [](const Expr& part) { return is_input(part, 0); };
    if (std::ranges::any_of(in_evaluation_order({&expr, 1}), is_u)) return false;
    bool positive = value_at(expr, 0, starts_) > 0;
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      const ShapeScale map(shapes_[j]);
      std::vector<double> moved = starts_;
      for (const double end : {map.lowest(), map.highest()}) {
        moved[j] = map.to_shape(end).value;
        positive &= value_at(expr, 0, moved) > 0;
      }
    }
    return positive;
  }

  std::span<const Shape> shapes_;
  std::vector<double> starts_;
};

}  // namespace

Expr with_stable_logs(const Expr& rho, std::span<const Shape> shapes) {
  const Logarithms logarithms(shapes);
  return rewrite(rho, [&](const Expr& old, std::vector<Expr> operands) {
    const Op op = old.node().op;
    if (operands.empty()) return old;
    Expr plain = make(op, operands);
    if ((op != Op::log && op != Op::log1p) || !logarithms.fails_in_a_tail(plain)) return plain;
    return logarithms.of(op == Op::log ? operands[0] : 1.0 + operands[0]).value_or(plain);
  });
}

}  // namespace mest
