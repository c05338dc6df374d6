// The chain rule leaves long products, mostly of factors that all rows share. Gathering those
// factors shows which of the rest are the same, and Op::products then does several operations for
// one load and store of a block.
#include "framework/expression/optimise.hpp"

#include "framework/expression/graph.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace mest {
namespace {

template <class Value>
class ByNode {
 public:
  Value& operator[](const Expr& expr) { return values_[expr.node().hash]; }

 private:
  std::unordered_map<std::uint64_t, Value> values_;
};

bool is_one(const Expr& a) { return is_number(a, 1); }

// A shared factor times what varies, which is 1 if nothing does.
struct Factored {
  Expr shared = 1.0;
  Expr varying = 1.0;

  [[nodiscard]] Expr whole() const { return shared * varying; }
};

Factored factor_node(const Expr& expr, std::span<const Factored> parts) {
  const Factored& a = parts.front();
  const Factored& b = parts.back();
  const Op op = expr.node().op;
  if (op == Op::negate) return {-a.shared, a.varying};
  if (op == Op::multiply) return {a.shared * b.shared, a.varying * b.varying};
  if (op == Op::divide) return {a.shared / b.shared, a.varying / b.varying};
  if ((op == Op::add || op == Op::subtract) && a.varying.node().hash == b.varying.node().hash) {
    return {make(op, {a.shared, b.shared}), a.varying};
  }
  return {.varying = make(op, parts | std::views::transform(&Factored::whole) |
                                  std::ranges::to<std::vector>())};
}

std::vector<Expr> with_shared_factors_outside(std::span<const Expr> outputs, int varying) {
  ByNode<Factored> factored;
  for (const Expr& expr : in_evaluation_order(outputs)) {
    const auto& [op, value, operands, hash] = expr.node();
    std::vector<Factored> parts;
    parts.reserve(operands.size());
    for (const Expr& operand : operands) parts.push_back(factored[operand]);
    if (op == Op::input && value < varying) {
      factored[expr] = {.varying = expr};
    } else if (std::ranges::all_of(parts, is_one, &Factored::varying)) {
      factored[expr] = {.shared = expr};
    } else {
      factored[expr] = factor_node(expr, parts);
    }
  }
  return outputs | std::views::transform([&](const Expr& e) { return factored[e].whole(); }) |
         std::ranges::to<std::vector>();
}

class Fusion {
 public:
  Fusion(std::span<const Expr> outputs, int varying) {
    const std::vector<Expr> order = in_evaluation_order(outputs);
    for (const Expr& output : outputs) ++nodes_[output].uses;
    for (const Expr& expr : order) {
      bool& varies = nodes_[expr].varies =
          expr.node().op == Op::input && expr.node().value < varying;
      for (const Expr& operand : expr.node().operands) {
        ++nodes_[operand].uses;
        varies |= nodes_[operand].varies;
      }
    }
    for (const Expr& expr : order) nodes_[expr].fused = fuse(expr);
  }

  const Expr& operator()(const Expr& expr) { return nodes_[expr].fused; }

 private:
  struct Node {
    int uses = 0;
    bool varies = false;
    Expr fused = 0.0;
  };

  // shared * a * b
  struct Term {
    Expr shared = 1.0;
    Expr a = 1.0;
    Expr b = 1.0;

    [[nodiscard]] int size() const { return (is_one(a) ? 0 : 1) + (is_one(b) ? 0 : 1); }
  };

  // A product that is needed elsewhere too is left to be computed once.
  Term term_of(const Expr& expr, bool alone) {
    if (!nodes_[expr].varies) return {.shared = expr};
    const auto& [op, value, x, hash] = expr.node();
    if (op != Op::multiply && op != Op::negate) return {.a = (*this)(expr)};
    const std::size_t inner = op == Op::multiply && nodes_[x[1]].varies ? 1 : 0;
    if (inner == 1 && nodes_[x[0]].varies) {
      return alone ? Term{.a = (*this)(x[0]), .b = (*this)(x[1])} : Term{.a = (*this)(expr)};
    }
    Term term = term_of(x[inner], alone && nodes_[x[inner]].uses == 1);
    term.shared = term.shared * (op == Op::negate ? -1.0 : x[1 - inner]);
    return term;
  }

  Expr fuse(const Expr& expr) {
    const auto& [op, value, x, hash] = expr.node();
    if (!nodes_[expr].varies || x.empty()) return expr;
    Term first;
    Term second{.shared = -0.0};  // Adding it changes no sign.
    if (op == Op::add || op == Op::subtract) {
      first = term_of(x[0], nodes_[x[0]].uses == 1);
      second = term_of(x[1], nodes_[x[1]].uses == 1);
      if (op == Op::subtract) second.shared = -second.shared;
      if (second.size() > first.size()) std::swap(first, second);
    } else if (op == Op::multiply || op == Op::negate) {
      first = term_of(expr, true);
    } else {
      return make(op, x | std::views::transform(std::ref(*this)) | std::ranges::to<std::vector>());
    }
    return make(Op::products, {first.shared, second.shared, first.a, first.b, second.a, second.b});
  }

  ByNode<Node> nodes_;
};

}  // namespace

std::vector<Expr> fused(std::span<const Expr> outputs, int varying) {
  std::vector<Expr> result = with_shared_factors_outside(outputs, varying);
  Fusion fusion(result, varying);
  for (Expr& output : result) output = fusion(output);
  return result;
}

}  // namespace mest
