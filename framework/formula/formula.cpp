// The algebra of terms, with R's order and R's choice of the levels that each term leaves out.
#include "framework/formula/formula.hpp"

#include "framework/fail.hpp"
#include "framework/formula/variable.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace mest {
namespace {

using Kind = Syntax::Kind;
// The variables of a term, which are numbered as they first appear, in ascending order.
using Product = std::vector<std::size_t>;
using Products = std::vector<Product>;

class TermAlgebra {
 public:
  TermAlgebra(const Parsed& parsed, const Table& table, const Variable& response)
      : parsed_(parsed), table_(table), response_(response) {}

  Formula expand(const Syntax& right_side, bool of_scale = false) && {
    Products products = terms_of(right_side, true);
    if (const auto response = numbers_.find(response_.name); response != numbers_.end()) {
      if (std::erase(products, Product{response->second}) > 0 && of_scale) {
        parsed_.fail_at(right_side.position, "the response cannot explain its own scale");
      }
    }
    check_count(products.size(), right_side);
    std::ranges::stable_sort(products, {}, &Product::size);
    std::map<std::size_t, std::size_t> kept;
    for (const Product& product : products) {
      Term& term = formula_.terms.emplace_back();
      for (const std::size_t variable : product) {
        const auto [entry, is_new] = kept.try_emplace(variable, kept.size());
        if (is_new) formula_.variables.push_back(variables_[variable]);
        const std::span earlier(products.data(), formula_.terms.size() - 1);
        term.push_back({entry->second, variables_[variable].has_levels() &&
                                           !has_margin(product, variable, earlier)});
      }
    }
    if (!formula_.intercept) give_a_factor_the_intercept();
    return std::move(formula_);
  }

 private:
  // Whether an earlier term stands for this one without the variable.
  static bool has_margin(Product product, std::size_t variable, std::span<const Product> earlier) {
    std::erase(product, variable);
    return product.empty() || std::ranges::any_of(earlier, [&](const Product& other) {
             return std::ranges::includes(other, product);
           });
  }

  void give_a_factor_the_intercept() {
    for (Term& term : formula_.terms) {
      for (TermPart& part : term) {
        if (part.every_level || !formula_.variables[part.variable].has_levels()) continue;
        part.every_level = true;
        return;
      }
    }
  }

  void check_count(std::size_t count, const Syntax& where) const {
    if (count <= most_coefficients) return;
    parsed_.fail_at(
        where.position,
        fmt::format("this expands to more than {} terms, which is the limit", most_coefficients));
  }

  Products terms_of(const Syntax& syntax, bool adding) {
    if (syntax.kind == Kind::group || syntax.is("+", 1))
      return terms_of(syntax.operands[0], adding);
    if (syntax.is("-", 1)) {
      terms_of(syntax.operands[0], !adding);
      return {};
    }
    if (syntax.kind == Kind::operation) return combine(syntax, adding);
    if (syntax.kind == Kind::number && (syntax.value == 0 || syntax.value == 1)) {
      formula_.intercept = adding == (syntax.value == 1);
      return {};
    }
    if (syntax.kind == Kind::call && syntax.text == "offset" && syntax.operands.size() == 1) {
      Variable offset = number_of(parsed_, syntax.operands[0], table_);
      if (!adding) parsed_.fail_at(syntax.position, "to subtract an offset, write + offset(-x)");
      if (!std::ranges::contains(formula_.offsets, offset.name, &Variable::name)) {
        formula_.offsets.push_back(std::move(offset));
      }
      return {};
    }
    if (syntax.kind != Kind::name || syntax.text != ".") return {{number(syntax)}};
    Products all;
    for (const Column& column : table_.columns()) {
      if (std::ranges::contains(response_.inputs, column.name, &Variable::Input::column)) continue;
      all.push_back({number({.kind = Kind::name, .text = column.name})});
      check_count(all.size(), syntax);
    }
    return all;
  }

  std::size_t number(const Syntax& syntax) {
    const auto [entry, is_new] = numbers_.try_emplace(deparse(syntax), variables_.size());
    if (is_new) variables_.push_back(variable_of(parsed_, syntax, table_));
    return entry->second;
  }

  Products combine(const Syntax& syntax, bool adding) {
    const std::string& symbol = syntax.text;
    if (syntax.operands.size() != 2 || symbol.find_first_of("+-:*/^") != 0) refuse(syntax);
    Products left = terms_of(syntax.operands[0], adding);
    if (symbol == "^") return power(left, syntax);
    const Products right = terms_of(syntax.operands[1], adding != (symbol == "-"));
    if (symbol == "-") {
      const std::set removed(right.begin(), right.end());
      std::erase_if(left, [&](const Product& product) { return removed.contains(product); });
      return left;
    }
    if (symbol == "+") return sum(std::move(left), right, syntax);
    if (left.empty() || right.empty()) refuse(syntax);
    if (symbol == ":") return cross(left, right, syntax);
    if (symbol == "*") return sum(sum(left, right, syntax), cross(left, right, syntax), syntax);
    Product whole;
    for (const Product& product : left) whole = times(whole, product);
    return sum(left, cross({whole}, right, syntax), syntax);
  }

  Products power(const Products& base, const Syntax& syntax) {
    const Syntax& exponent = syntax.operands[1];
    // R reads x^2 as x, which is never what was meant.
    if (base.size() < 2 || exponent.kind != Kind::number || exponent.value < 1 ||
        exponent.value != std::floor(exponent.value)) {
      refuse(syntax);
    }
    Products products = base;
    for (std::size_t k = 1, before = 0;
         static_cast<double>(k) < exponent.value && before < products.size(); ++k) {
      before = products.size();
      products = cross(base, products, syntax);
    }
    return products;
  }

  [[noreturn]] void refuse(const Syntax& syntax) const {
    if (syntax.is("|", 2)) {
      parsed_.fail_at(syntax.position,
                      "there are no random effects. For a fixed one, write + factor(g)");
    }
    parsed_.fail_at(syntax.position,
                    fmt::format("`{}` cannot join these terms. For arithmetic, write I({:.200})",
                                syntax.text, deparse(syntax)));
  }

  static Product times(const Product& a, const Product& b) {
    Product both;
    std::ranges::set_union(a, b, std::back_inserter(both));
    return both;
  }

  // Bounds the time that any formula can take.
  void spend(std::size_t work, const Syntax& where) {
    constexpr std::size_t most_work = 50'000'000;
    work_ += work;
    if (work_ > most_work) parsed_.fail_at(where.position, "the formula is too long to expand");
  }

  Products sum(Products left, const Products& right, const Syntax& where) {
    spend((left.size() * right.size() / 4) + 1, where);
    for (const Product& product : right) {
      if (std::ranges::find(left, product) == left.end()) left.push_back(product);
    }
    check_count(left.size(), where);
    return left;
  }

  Products cross(const Products& left, const Products& right, const Syntax& where) {
    Products products;
    std::set<Product> seen;
    for (const Product& a : left) {
      for (const Product& b : right) {
        spend(20 + a.size() + b.size(), where);
        if (const auto [entry, is_new] = seen.insert(times(a, b)); is_new)
          products.push_back(*entry);
      }
      check_count(products.size(), where);
    }
    return products;
  }

  const Parsed& parsed_;
  const Table& table_;
  const Variable& response_;
  std::vector<Variable> variables_;
  std::map<std::string, std::size_t> numbers_;
  std::size_t work_ = 0;
  Formula formula_;
};

}  // namespace

bool Formula::has_factors() const { return std::ranges::any_of(variables, &Variable::has_levels); }

std::vector<std::string> Formula::column_names() const {
  std::vector<std::string> all;
  for (const Term& term : terms) {
    std::vector<std::string> names{""};
    for (const auto& [index, every_level] : term) {
      const Variable& variable = variables[index];
      static const std::vector<std::string> plain{""};
      const auto levels = variable.has_levels()
                              ? std::span(variable.levels).subspan(every_level ? 0 : 1)
                              : std::span(plain);
      if (all.size() + (names.size() * levels.size()) > most_coefficients) {
        fail("with `{}`, the model has more than {} coefficients, which is the limit",
             variable.name, most_coefficients);
      }
      std::vector<std::string> longer;
      for (const std::string& level : levels) {
        for (const std::string& name : names) {
          longer.push_back(
              fmt::format("{}{}{}{}", name, name.empty() ? "" : ":", variable.name, level));
        }
      }
      names = std::move(longer);
    }
    std::ranges::move(names, std::back_inserter(all));
  }
  return all;
}

Formula parse_formula(std::string_view text, const Table& table) {
  const Parsed parsed("the formula", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 2)) parsed.fail_at(root.position, "expected RESPONSE ~ TERMS, such as y ~ x");
  Variable response = number_of(parsed, root.operands[0], table);
  Formula formula = TermAlgebra(parsed, table, response).expand(root.operands[1]);
  formula.response = std::move(response);
  return formula;
}

Formula parse_curve_formula(std::string_view text, const Table& table,
                            std::span<const Parameter> parameters) {
  const Parsed parsed("the formula", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 2)) {
    parsed.fail_at(root.position, "expected RESPONSE ~ MODEL, such as y ~ a * x^b");
  }
  Formula formula;
  formula.intercept = false;
  formula.response = number_of(parsed, root.operands[0], table);
  std::vector<Variable::Input> inputs;
  formula.curve = arithmetic_of(parsed, root.operands[1], table, inputs, parameters);
  for (const Variable::Input& input : inputs) {
    formula.terms.push_back({{formula.variables.size()}});
    formula.variables.push_back({input.column, {input}});
  }
  return formula;
}

Formula parse_scale_formula(std::string_view text, const Table& table, const Variable& response) {
  const Parsed parsed("the scale model", text);
  const Syntax& root = parsed.root();
  if (!root.is("~", 1)) parsed.fail_at(root.position, "expected ~ TERMS, such as ~ x");
  Formula formula = TermAlgebra(parsed, table, response).expand(root.operands[0], true);
  if (!formula.intercept) parsed.fail_at(root.position, "a scale model always has an intercept");
  return formula;
}

}  // namespace mest
