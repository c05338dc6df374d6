#include "framework/expression/graph.hpp"
#include "framework/fail.hpp"
#include "framework/numbers.hpp"
#include "framework/saving/json.hpp"

#include <unordered_map>

namespace mest::saving {
namespace {

// Above what the longest typed expression gives. A graph is walked and freed recursively.
constexpr int most_depth = 5000;
constexpr std::size_t most_steps = 100'000;

// As the expression language calls each operation that a traced function can hold.
std::string_view name_of(Op op) {
  static const std::map<Op, std::string_view> names{
      {Op::negate, "-"},      {Op::add, "+"},
      {Op::subtract, "-"},    {Op::multiply, "*"},
      {Op::divide, "/"},      {Op::less, "<"},
      {Op::less_equal, "<="}, {Op::equal, "=="},
      {Op::select, "ifelse"}, {Op::abs, "abs"},
      {Op::sqrt, "sqrt"},     {Op::integer_power, "^"},
      {Op::power, "^"},       {Op::exp, "exp"},
      {Op::expm1, "expm1"},   {Op::log, "log"},
      {Op::log1p, "log1p"},   {Op::sin, "sin"},
      {Op::cos, "cos"},       {Op::tan, "tan"},
      {Op::atan, "atan"},     {Op::tanh, "tanh"},
      {Op::erf, "erf"},       {Op::erfc, "erfc"},
      {Op::lgamma, "lgamma"}, {Op::log_pnorm, "log_pnorm"}};
  return names.at(op);
}

}  // namespace

Json write_number(double value) {
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return std::isnan(value) ? Json() : Json(value);
}

double read_number(const Json& json) {
  if (json.is_null()) return not_a_number;
  if (json == "inf") return infinity;
  return json == "-inf" ? -infinity : json.get<double>();
}

Json write_numbers(std::span<const double> values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(write_number(value));
  return list;
}

std::vector<double> read_numbers(const Json& json, std::size_t size) {
  if (!json.is_array() || json.size() != size) fail("a list should have {} numbers", size);
  std::vector<double> values;
  values.reserve(size);
  for (const Json& value : json) values.push_back(read_number(value));
  return values;
}

Index read_count(const Json& json, Index most) {
  if (!json.is_number_unsigned() || std::cmp_greater(json.get<std::uint64_t>(), most)) {
    fail("a count or an index should be a whole number from 0 to {}", most);
  }
  return json.get<Index>();
}

const Json& list_at(const Json& json, const char* key) {
  if (!json.at(key).is_array()) fail("`{}` should be a list", key);
  return json.at(key);
}

Json write_expr(const std::optional<Expr>& expr) {
  if (!expr) return {};
  Json steps = Json::array();
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (const Expr& part : in_evaluation_order({&*expr, 1})) {
    const Expr::Node& node = part.node();
    places[node.hash] = steps.size();
    if (node.op == Op::constant) {
      steps.push_back(write_number(node.value));
    } else if (node.op == Op::input) {
      steps.push_back(Json::array({"input", static_cast<std::size_t>(node.value)}));
    } else {
      Json step = Json::array({name_of(node.op)});
      const std::size_t arity = node.op == Op::power ? 2 : node.operands.size();
      for (std::size_t k = 0; k < arity; ++k)
        step.push_back(places.at(node.operands[k].node().hash));
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

std::optional<Expr> read_expr(const Json& json, std::size_t inputs) {
  if (json.is_null()) return std::nullopt;
  if (!json.is_array() || json.empty() || json.size() > most_steps) {
    fail("an expression should be a list of 1 to {} steps", most_steps);
  }
  std::vector<Expr> steps;
  std::vector<int> depths;
  for (const Json& step : json) {
    int depth = 0;
    if (!step.is_array()) {
      steps.emplace_back(read_number(step));
    } else if (step.at(0) == "input") {
      steps.push_back(
          input(static_cast<int>(read_count(step.at(1), static_cast<Index>(inputs) - 1))));
    } else {
      std::vector<Expr> operands;
      for (std::size_t k = 1; k < step.size(); ++k) {
        const Index place = read_count(step[k], std::ssize(steps) - 1);
        operands.push_back(steps[place]);
        depth = std::max(depth, depths[place] + 1);
      }
      steps.push_back(call(step[0].get<std::string>(), operands));
    }
    if (depth > most_depth) fail("an expression is nested more than {} deep", most_depth);
    depths.push_back(depth);
  }
  return steps.back();
}

}  // namespace mest::saving
