#include "framework/data/formula.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/on_rows.hpp"
#include "framework/expression/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mest {
namespace {

using Kind = Syntax::Kind;

class TermCollector {
 public:
  TermCollector(const Parsed& parsed, const Table& table) : parsed_(parsed), table_(table) {}

  [[nodiscard]] Term term(const Syntax& syntax) const {
    Term made{deparse(syntax), {}, {}};
    const Expr value = parsed_.to_expr(syntax, [&](const Syntax& name) -> Expr {
      if (name.text == "pi" && table_.find("pi") == nullptr) return pi;
      const auto index = std::ranges::find(made.variables, name.text) - made.variables.begin();
      if (index == std::ssize(made.variables))
        made.variables.push_back(table_.column(name.text).name);
      return input(static_cast<int>(index));
    });
    if (made.variables.empty()) parsed_.fail_at(syntax.position, "this term uses no column");
    if (syntax.kind != Kind::name) made.transform = value;
    return made;
  }

  Formula collect(const Syntax& right_side, const Term& response) {
    response_ = &response;
    walk(right_side, true);
    return std::move(formula_);
  }

 private:
  void walk(const Syntax& syntax, bool adding) {
    if (syntax.kind == Kind::group || syntax.text == "+" || syntax.text == "-") {
      if (syntax.kind != Kind::name && syntax.kind != Kind::number) {
        if (syntax.operands.size() == 2) walk(syntax.operands.front(), adding);
        return walk(syntax.operands.back(), adding != (syntax.text == "-"));
      }
    }
    if (syntax.kind == Kind::number && (syntax.value == 0 || syntax.value == 1)) {
      formula_.intercept = adding == (syntax.value == 1);
    } else if (syntax.kind == Kind::name && syntax.text == ".") {
      for (const Column& column : table_.columns()) {
        if (std::ranges::count(response_->variables, column.name) > 0) continue;
        include({deparse({.kind = Kind::name, .text = column.name}), {column.name}, {}}, adding);
      }
    } else {
      refuse_unsupported(syntax);
      include(term(syntax), adding);
    }
  }

  void refuse_unsupported(const Syntax& syntax) const {
    if (syntax.kind == Kind::operation) {
      parsed_.fail_at(syntax.position,
                      fmt::format("terms are joined by + and -. For arithmetic, write I({})",
                                  syntax.text == ":" ? "a * b" : deparse(syntax)));
    }
    if (syntax.kind == Kind::call && (syntax.text == "factor" || syntax.text == "offset")) {
      parsed_.fail_at(syntax.position, fmt::format("{}() is not supported", syntax.text));
    }
  }

  void include(Term made, bool adding) {
    const auto known = std::ranges::find(formula_.terms, made.name, &Term::name);
    if (!adding && known != formula_.terms.end()) {
      formula_.terms.erase(known);
    } else if (adding && known == formula_.terms.end() && made.name != response_->name) {
      formula_.terms.push_back(std::move(made));
    }
  }

  const Parsed& parsed_;
  const Table& table_;
  const Term* response_ = nullptr;
  Formula formula_;
};

}  // namespace

Formula parse_formula(std::string_view text, const Table& table) {
  const Parsed parsed("the formula", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 2)) parsed.fail_at(root.position, "expected RESPONSE ~ TERMS, such as y ~ x");
  TermCollector collector(parsed, table);
  Term response = collector.term(root.operands[0]);
  Formula formula = collector.collect(root.operands[1], response);
  formula.response = std::move(response);
  return formula;
}

Formula parse_curve_formula(std::string_view text, const Table& table,
                            std::span<const Parameter> parameters) {
  const Parsed parsed("the formula", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 2))
    parsed.fail_at(root.position, "expected RESPONSE ~ MODEL, such as y ~ a * x^b");
  Formula formula;
  formula.intercept = false;
  formula.response = TermCollector(parsed, table).term(root.operands[0]);
  const auto variable = [&](const Syntax& name) -> Expr {
    const auto parameter = std::ranges::find(parameters, name.text, &Parameter::name);
    if (parameter != parameters.end()) {
      if (table.find(name.text) != nullptr) {
        parsed.fail_at(name.position,
                       fmt::format("`{}` is both a parameter and a column", name.text));
      }
      return input(static_cast<int>(std::ssize(formula.terms) + (parameter - parameters.begin())));
    }
    if (table.find(name.text) == nullptr) {
      if (name.text == "pi") return pi;
      parsed.fail_at(
          name.position,
          fmt::format("`{}` is neither a column nor a parameter with a start", name.text));
    }
    const auto index =
        std::ranges::find(formula.terms, name.text, &Term::name) - formula.terms.begin();
    if (index == std::ssize(formula.terms)) formula.terms.push_back({name.text, {name.text}, {}});
    return input(static_cast<int>(index));
  };
  // The first reading finds the columns, whose number places the parameters in the second.
  formula.curve = parsed.to_expr(root.operands[1], variable);
  formula.curve = parsed.to_expr(root.operands[1], variable);
  return formula;
}

std::vector<Parameter> parse_start(std::string_view text) {
  const Parsed parsed("the start", fmt::format("list({})", text));
  std::vector<Parameter> parameters;
  for (const Syntax& setting : parsed.root().operands) {
    if (parsed.root().kind != Kind::call || !setting.is("=", 2) ||
        setting.operands[0].kind != Kind::name) {
      parsed.fail_at(setting.position, "expected NAME=VALUE");
    }
    parameters.push_back({setting.operands[0].text, parsed.to_number(setting.operands[1])});
  }
  return parameters;
}

Formula parse_scale_formula(std::string_view text, const Table& table, const Term& response) {
  const Parsed parsed("the scale model", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 1)) parsed.fail_at(root.position, "expected ~ TERMS, such as ~ x");
  Formula formula = TermCollector(parsed, table).collect(root.operands[0], response);
  if (!formula.intercept) parsed.fail_at(root.position, "a scale model always has an intercept");
  return formula;
}

VectorView TermValues::of(const Term& term, const Table& table) {
  if (!term.transform) return table.numbers(term.variables.front());
  std::vector<VectorView> columns;
  columns.reserve(term.variables.size());
  for (const std::string& name : term.variables) columns.emplace_back(table.numbers(name));
  // An ill-conditioned design magnifies the last bit, so the functions are the C library's own.
  return computed_.emplace_back(
      evaluate_on_rows(*term.transform, columns, table.rows(), {}, kernels::Maths::c_library));
}

}  // namespace mest
