#pragma once

#include <mest/expr.hpp>

#include "framework/kernels/op.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace mest {

struct Expr::Node {
  Op op = Op::constant;
  double value = 0;  ///< A constant's value, or an input's index.
  std::vector<Expr> operands;
  /// Of the whole subgraph. Equal hashes are taken as equal subexpressions.
  std::uint64_t hash = 0;
};

/// A node, simplified where constants allow it.
Expr make(Op op, std::vector<Expr> operands);

bool is_number(const Expr& expr, double value);
bool is_input(const Expr& expr, int index);

/// Builds a new expression for each subexpression from the new ones of its operands.
using Rule = std::function<Expr(const Expr& old, std::vector<Expr> operands)>;
Expr rewrite(const Expr& root, const Rule& rule);
/// The rule that changes nothing but the operands.
Expr rebuilt(const Expr& old, std::vector<Expr> operands);

/// The derivative with respect to an input. At a kink it is the right-hand one.
Expr derivative(const Expr& expr, int index);

/// The expression with one input replaced.
Expr substitute(const Expr& expr, int index, const Expr& replacement);

/// The expression with each abs, min and max of something that varies with an input rounded off.
Expr round_corners(const Expr& expr, int index, const Expr& width);

/// The distinct subexpressions, each after its operands.
std::vector<Expr> in_evaluation_order(std::span<const Expr> roots);

}  // namespace mest
