// What the operators and functions of the expression language compute.
#include "framework/expression/graph.hpp"
#include "framework/expression/syntax.hpp"
#include "framework/fail.hpp"
#include "framework/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace mest {
namespace {

using Arguments = std::span<const Expr>;

struct Function {
  std::string_view name;
  std::size_t arity;
  Expr (*apply)(Arguments);
};

template <Expr (*function)(const Expr&)>
Expr unary(Arguments a) {
  return function(a[0]);
}

template <Expr (*function)(const Expr&, const Expr&)>
Expr binary(Arguments a) {
  return function(a[0], a[1]);
}

constexpr auto functions = std::to_array<Function>({
    {"(", 1, [](Arguments a) { return a[0]; }},
    {"I", 1, [](Arguments a) { return a[0]; }},
    {"+", 1, [](Arguments a) { return a[0]; }},
    {"-", 1, unary<operator- >},
    {"+", 2, binary<operator+ >},
    {"-", 2, binary<operator- >},
    {"*", 2, binary<operator*>},
    {"/", 2, binary<operator/ >},
    {"^", 2, binary<pow>},
    {"<", 2, binary<(operator<)>},
    {"<=", 2, binary<(operator<=)>},
    {">", 2, binary<(operator>)>},
    {">=", 2, binary<(operator>=)>},
    {"==", 2, binary<(operator==)>},
    {"!=", 2, binary<(operator!=)>},
    {"!", 1, [](Arguments a) { return a[0] == 0.0; }},
    {"&", 2, [](Arguments a) { return ifelse(a[0], a[1] != 0.0, 0.0); }},
    {"|", 2, [](Arguments a) { return ifelse(a[0], 1.0, a[1] != 0.0); }},
    {"ifelse", 3, [](Arguments a) { return ifelse(a[0], a[1], a[2]); }},
    {"min", 2, binary<min>},
    {"max", 2, binary<max>},
    {"pmin", 2, binary<min>},
    {"pmax", 2, binary<max>},
    {"pow", 2, binary<pow>},
    {"abs", 1, unary<abs>},
    {"sign", 1, [](Arguments a) { return (a[0] > 0.0) - (a[0] < 0.0); }},
    {"sqrt", 1, unary<sqrt>},
    {"exp", 1, unary<exp>},
    {"expm1", 1, unary<expm1>},
    {"log", 1, unary<log>},
    {"log", 2, [](Arguments a) { return log(a[0]) / log(a[1]); }},
    {"log1p", 1, unary<log1p>},
    {"log2", 1, [](Arguments a) { return log(a[0]) / std::numbers::ln2; }},
    {"log10", 1, [](Arguments a) { return log(a[0]) / std::numbers::ln10; }},
    {"sin", 1, unary<sin>},
    {"cos", 1, unary<cos>},
    {"tan", 1, unary<tan>},
    {"atan", 1, unary<atan>},
    {"sinh", 1, unary<sinh>},
    {"cosh", 1, unary<cosh>},
    {"tanh", 1, unary<tanh>},
    {"erf", 1, unary<erf>},
    {"erfc", 1, unary<erfc>},
    {"lgamma", 1, unary<lgamma>},
    {"pnorm", 1, [](Arguments a) { return 0.5 * erfc(-a[0] / std::numbers::sqrt2); }},
    {"log_pnorm", 1, unary<log_pnorm>},
    {"log_sum_exp", 2, binary<log_sum_exp>},
});

const Function* find_function(std::string_view name, std::size_t arity) {
  const auto* found = std::ranges::find_if(
      functions, [&](const Function& known) { return known.name == name && known.arity == arity; });
  return found == functions.end() ? nullptr : found;
}

std::string why_not(const Syntax& syntax) {
  const auto* named = std::ranges::find(functions, syntax.text, &Function::name);
  if (syntax.kind != Syntax::Kind::call)
    return fmt::format("`{}` has no meaning here", syntax.text);
  if (syntax.text == "factor" || syntax.text == "offset") {
    return fmt::format("{}() takes one argument, and stands only as a term of a linear formula",
                       syntax.text);
  }
  if (syntax.text == "poly") return "write the powers out, as in x + I(x^2)";
  if (named == functions.end()) {
    std::vector<std::string> names{"factor", "offset"};
    for (const Function& known : functions) names.emplace_back(known.name);
    return fmt::format("there is no function `{}`.{}", syntax.text, suggestion(syntax.text, names));
  }
  return fmt::format("`{}` takes {} argument{}, not {}", syntax.text, named->arity,
                     named->arity == 1 ? "" : "s", syntax.operands.size());
}

}  // namespace

Expr call(std::string_view name, std::span<const Expr> arguments) {
  const Function* function = find_function(name, arguments.size());
  if (function == nullptr) fail("there is no `{}` of {} arguments", name, arguments.size());
  return function->apply(arguments);
}

Expr Parsed::to_expr(const Syntax& syntax,
                     const std::function<Expr(const Syntax&)>& variable) const {
  if (syntax.kind == Syntax::Kind::number) return syntax.value;
  if (syntax.kind == Syntax::Kind::name) return variable(syntax);
  if (syntax.kind == Syntax::Kind::text) {
    fail_at(syntax.position,
            "text can only be compared with a column. A name goes in `backticks`.");
  }
  const Function* function = find_function(syntax.text, syntax.operands.size());
  if (function == nullptr) fail_at(syntax.position, why_not(syntax));
  std::vector<Expr> arguments;
  arguments.reserve(syntax.operands.size());
  for (const Syntax& operand : syntax.operands) arguments.push_back(to_expr(operand, variable));
  return function->apply(arguments);
}

double Parsed::to_number(const Syntax& syntax) const {
  const auto constant = [&](const Syntax& name) -> Expr {
    if (name.text == "inf" || name.text == "Inf") return infinity;
    if (name.text != "pi") fail_at(name.position, "expected a number");
    return pi;
  };
  return to_expr(syntax, constant).node().value;
}

}  // namespace mest
