#include "framework/formula/variable.hpp"

#include <mest/error.hpp>

#include "framework/expression/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace mest {
namespace {

using Kind = Syntax::Kind;

// Turns each `column == "text"` into a name that carries the text, compared with 1.
void lift_text(Syntax& syntax) {
  std::vector<Syntax>& sides = syntax.operands;
  if (syntax.is("==", 2) || syntax.is("!=", 2)) {
    if (sides[0].kind == Kind::text) std::swap(sides[0], sides[1]);
    if (sides[0].kind == Kind::name && sides[1].kind == Kind::text) {
      sides[0].operands = {std::exchange(sides[1], {.text = {}, .value = 1})};
      return;
    }
  }
  for (Syntax& side : sides) lift_text(side);
}

bool is_call(const Syntax& syntax, std::string_view name) {
  return syntax.kind == Kind::call && syntax.text == name && syntax.operands.size() == 1;
}

bool is_logical(const Syntax& syntax) {
  if (syntax.kind == Kind::group || is_call(syntax, "I")) return is_logical(syntax.operands[0]);
  constexpr std::array symbols{"<", "<=", ">", ">=", "==", "!=", "&", "|"};
  return syntax.is("!", 1) ||
         std::ranges::any_of(symbols, [&](const char* symbol) { return syntax.is(symbol, 2); });
}

Variable relevelled(const Parsed& parsed, const Syntax& call, const Table& table) {
  const Syntax* level = call.operands.size() == 2 ? &call.operands[1] : nullptr;
  if (level != nullptr && level->is("=", 2) && level->operands[0].text == "ref") {
    level = &level->operands[1];
  }
  if (level == nullptr || level->kind != Kind::text) {
    parsed.fail_at(call.position,
                   R"(expected a factor and a level in quotes, as in relevel(g, "b"))");
  }
  Variable made = variable_of(parsed, call.operands[0], table);
  made.name = deparse(call);
  made.kind = Variable::Kind::factor;
  made.baseline = level->text;
  return made;
}

}  // namespace

Expr arithmetic_of(const Parsed& parsed, const Syntax& syntax, const Table& table,
                   std::vector<Variable::Input>& inputs, std::span<const Parameter> parameters) {
  const auto meaning = [&](const Syntax& name) -> Expr {
    const bool is_column = table.find(name.text) != nullptr;
    const auto parameter = std::ranges::find(parameters, name.text, &Parameter::name);
    if (parameter != parameters.end() && name.operands.empty()) {
      if (is_column) {
        parsed.fail_at(name.position,
                       fmt::format("`{}` is both a parameter and a column", name.text));
      }
      return input(static_cast<int>(std::ssize(inputs) + (parameter - parameters.begin())));
    }
    if (!is_column && name.text == "pi") return pi;
    if (!is_column && (name.text == "TRUE" || name.text == "FALSE"))
      return name.text == "TRUE" ? 1.0 : 0.0;
    if (!is_column && !parameters.empty()) {
      parsed.fail_at(name.position,
                     fmt::format("`{}` is neither a column nor a parameter with a start.{}",
                                 name.text, suggestion(name.text, table.names())));
    }
    Variable::Input wanted{is_column ? name.text : table.column(name.text).name};
    if (!name.operands.empty()) wanted.equals = name.operands[0].text;
    const auto index = std::ranges::find(inputs, wanted) - inputs.begin();
    if (index == std::ssize(inputs)) inputs.push_back(std::move(wanted));
    return input(static_cast<int>(index));
  };
  Syntax lifted = syntax;
  lift_text(lifted);
  // A first reading finds the columns, whose number places the parameters.
  if (!parameters.empty()) static_cast<void>(parsed.to_expr(lifted, meaning));
  return parsed.to_expr(lifted, meaning);
}

Variable number_of(const Parsed& parsed, const Syntax& syntax, const Table& table) {
  Variable made{deparse(syntax), {}};
  const Expr value = arithmetic_of(parsed, syntax, table, made.inputs);
  if (made.inputs.empty()) parsed.fail_at(syntax.position, "this term uses no column");
  if (syntax.kind != Kind::name) made.transform = value;
  return made;
}

Variable variable_of(const Parsed& parsed, const Syntax& syntax, const Table& table) {
  if (syntax.kind == Kind::call && syntax.text == "relevel")
    return relevelled(parsed, syntax, table);
  const bool declared = is_call(syntax, "factor") || is_call(syntax, "as.factor");
  const Syntax& inner = declared ? syntax.operands[0] : syntax;
  Variable made = number_of(parsed, inner, table);
  made.name = deparse(syntax);
  const Column* column = made.transform ? nullptr : table.find(inner.text);
  if (is_logical(inner)) {
    made.kind = Variable::Kind::logical;
  } else if (declared || (column != nullptr && column->categorical)) {
    made.kind = Variable::Kind::factor;
  } else if (column != nullptr && column->is_text()) {
    made.kind = Variable::Kind::text;
  }
  return made;
}

}  // namespace mest
