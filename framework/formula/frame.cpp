#include "framework/formula/frame.hpp"

#include "framework/data/number_text.hpp"
#include "framework/expression/graph.hpp"
#include "framework/expression/on_rows.hpp"
#include "framework/fail.hpp"
#include "framework/formula/levels.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace mest {

Frame::Frame(const Formula& formula, const Table& table) : table_(&table) {
  for (const Variable& variable : formula.variables) {
    variables_.push_back({variable.name, values_of(variable)});
  }
  for (const Variable& offset : formula.offsets) {
    const VectorView values =
        variables_.emplace_back(NamedValues{offset.name, values_of(offset)}).values;
    offset_ = offset_ ? computed(input(0) + input(1), std::array{*offset_, values}) : values;
  }
}

VectorView Frame::computed(const Expr& expr, std::span<const VectorView> columns) {
  // An ill-conditioned design magnifies the last bit, so the functions are the C library's own.
  return owned_.emplace_back(
      evaluate_on_rows(expr, columns, table_->rows(), {}, kernels::Maths::c_library));
}

VectorView Frame::values_of(const Variable& variable) {
  if (!variable.transform) {
    if (variable.has_levels()) return table_->column(variable.inputs[0].column).values;
    return input_values(variable.inputs[0]);
  }
  std::vector<VectorView> columns;
  columns.reserve(variable.inputs.size());
  for (const Variable::Input& input : variable.inputs) columns.push_back(input_values(input));
  return computed(*variable.transform, columns);
}

// Text counts as 1 or 0 if it is compared, or if it is all true and false.
VectorView Frame::input_values(const Variable::Input& wanted) {
  const Column& column = table_->column(wanted.column);
  if (!column.is_text() && wanted.equals) {
    const double number = parse_number(*wanted.equals, '.').value_or(not_a_number);
    return computed(input(0) == number, std::array<VectorView, 1>{column.values});
  }
  const auto is_truth = [](const std::string& level) { return truth_of(level).has_value(); };
  if (!column.is_text() || !(wanted.equals || std::ranges::all_of(column.levels, is_truth))) {
    return table_->numbers(wanted.column);
  }
  std::vector<double> of_level;
  of_level.reserve(column.levels.size());
  for (const std::string& level : column.levels) {
    of_level.push_back(wanted.equals ? static_cast<double>(level == *wanted.equals)
                                     : *truth_of(level));
  }
  std::vector<double>& values = owned_.emplace_back(table_->rows());
  for (Index row = 0; row < table_->rows(); ++row) {
    const double code = column.values[row];
    values[row] = std::isnan(code) ? code : of_level[static_cast<std::size_t>(code)];
  }
  return values;
}

void Frame::learn_levels(Formula& formula, const RowSet& rows) const {
  for (std::size_t j = 0; j < formula.variables.size(); ++j) {
    Variable& variable = formula.variables[j];
    if (!variable.has_levels()) continue;
    std::vector<std::string>& levels = variable.levels;
    levels = levels_in(variable, variables_[j].values, *table_, rows);
    if (!variable.baseline) continue;
    const auto first = std::ranges::find(levels, *variable.baseline);
    if (first == levels.end()) {
      fail("{}: no row in use has that level.{}", variable.name,
           suggestion(*variable.baseline, levels));
    }
    std::rotate(levels.begin(), first, first + 1);
  }
}

std::vector<kernels::Source> Frame::columns(const Formula& formula, bool allow_new_levels) {
  for (std::size_t j = 0; j < formula.variables.size(); ++j) {
    const Variable& variable = formula.variables[j];
    coded_.push_back(variables_[j].values);
    if (!variable.has_levels()) continue;
    coded_[j] = owned_.emplace_back(level_codes(variable, coded_[j], *table_, allow_new_levels));
  }
  std::vector<kernels::Source> columns;
  for (const Term& term : formula.terms) add_term(formula, term, columns);
  return columns;
}

// A term is the product of its numbers, in the rows of one cell of its factors at a time.
void Frame::add_term(const Formula& formula, const Term& term,
                     std::vector<kernels::Source>& columns) {
  std::vector<VectorView> numbers;
  std::vector<VectorView> factors;
  Expr product = 1.0;
  Expr cell = 0.0;
  Index cells = 1;
  Index first = 0;
  for (const auto& [index, every_level] : term) {
    const Variable& variable = formula.variables[index];
    std::vector<VectorView>& group = variable.has_levels() ? factors : numbers;
    const Expr value = input(static_cast<int>(group.size()));
    group.push_back(coded_[index]);
    if (!variable.has_levels()) {
      product *= value;
      continue;
    }
    first = every_level ? 0 : 1;
    cell += ifelse(value < real(first), -infinity, (value - real(first)) * real(cells));
    cells *= std::ssize(variable.levels) - first;
  }
  kernels::Source source;
  if (!numbers.empty())
    source = source_of(numbers.size() == 1 ? numbers[0] : computed(product, numbers));
  if (factors.size() == 1) source.codes = factors[0].data;
  if (factors.size() > 1) source.codes = computed(cell, factors).data;
  for (Index k = 0; k < cells; ++k) {
    source.level = real(k + (factors.size() == 1 ? first : 0));
    columns.push_back(source);
  }
}

}  // namespace mest
