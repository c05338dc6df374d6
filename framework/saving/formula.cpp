#include "framework/fail.hpp"
#include "framework/saving/json.hpp"

#include <algorithm>

namespace mest::saving {
namespace {

// In the order of Variable::Kind.
constexpr std::array<std::string_view, 4> kinds{"number", "text", "factor", "logical"};

Json write_variable(const Variable& variable) {
  Json inputs = Json::array();
  for (const auto& [column, equals] : variable.inputs) {
    inputs.push_back({{"column", column}});
    if (equals) inputs.back()["equals"] = *equals;
  }
  return {{"name", variable.name},
          {"kind", kinds[static_cast<std::size_t>(variable.kind)]},
          {"inputs", std::move(inputs)},
          {"transform", write_expr(variable.transform)},
          {"levels", variable.levels}};
}

Variable read_variable(const Json& json) {
  Variable variable{json.at("name").get<std::string>(), {}};
  for (const Json& input : list_at(json, "inputs")) {
    variable.inputs.push_back({input.at("column").get<std::string>()});
    if (input.contains("equals"))
      variable.inputs.back().equals = input["equals"].get<std::string>();
  }
  variable.transform = read_expr(json.at("transform"), variable.inputs.size());
  const auto* kind = std::ranges::find(kinds, json.at("kind").get<std::string>());
  variable.kind = static_cast<Variable::Kind>(kind - kinds.begin());
  json.at("levels").get_to(variable.levels);
  if (kind == kinds.end() || variable.inputs.empty() ||
      variable.has_levels() == variable.levels.empty()) {
    fail("the variable `{:.80}` has the wrong kind, inputs or levels", variable.name);
  }
  return variable;
}

Json write_variables(const std::vector<Variable>& variables) {
  Json list = Json::array();
  for (const Variable& variable : variables) list.push_back(write_variable(variable));
  return list;
}

}  // namespace

Json write_formula(const Formula& formula) {
  Json terms = Json::array();
  for (const Term& term : formula.terms) {
    Json& parts = terms.emplace_back(Json::array());
    for (const auto& [variable, every_level] : term) {
      parts.push_back({{"variable", variable}, {"every_level", every_level}});
    }
  }
  return {{"response", formula.response ? write_variable(*formula.response) : Json()},
          {"variables", write_variables(formula.variables)},
          {"terms", std::move(terms)},
          {"offsets", write_variables(formula.offsets)}};
}

Formula read_formula(const Json& json) {
  Formula formula;
  if (!json.at("response").is_null()) formula.response = read_variable(json["response"]);
  for (const Json& variable : list_at(json, "variables"))
    formula.variables.push_back(read_variable(variable));
  for (const Json& offset : list_at(json, "offsets"))
    formula.offsets.push_back(read_variable(offset));
  for (const Json& parts : list_at(json, "terms")) {
    if (!parts.is_array() || parts.size() > 2500)
      fail("a term should be a short list of variables");
    Term& term = formula.terms.emplace_back();
    for (const Json& part : parts) {
      term.push_back({static_cast<std::size_t>(
                          read_count(part.at("variable"), std::ssize(formula.variables) - 1)),
                      part.at("every_level").get<bool>()});
    }
  }
  return formula;
}

}  // namespace mest::saving
