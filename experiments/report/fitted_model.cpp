#include "experiments/report/fitted_model.hpp"

#include <mest/predict.hpp>

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/formula/levels.hpp"
#include "framework/result/record.hpp"

#include <algorithm>

namespace mest::reporting {
namespace {

std::vector<double> copy_of(VectorView values) {
  std::vector<double> copy(values.size);
  for (Index row = 0; row < values.size; ++row) copy[row] = values[row];
  return copy;
}

void require_same_rows(const Fit& fit, Index rows) {
  if (rows == fit.record().data_rows) return;
  fail("the fit was of {} rows, but these data have {}", fit.record().data_rows, rows);
}

// Where rows have their own precisions, a new row's is not known, and it has no band.
template <class Points>
Curve curve_at(const Fit& fit, const Points& points, Index count) {
  const std::vector<double> ones(count, 1);
  const bool own_precisions = fit.record().precisions != Precisions::none;
  PredictOptions options{.allow_new_levels = true};
  if (fit.record().precisions == Precisions::weights) options.weights = ones;
  if (fit.record().precisions == Precisions::sigma) options.sigma = ones;
  Predictions found = predict(fit, points, options);
  if (own_precisions) found.lower = found.upper = std::vector(count, not_a_number);
  return {std::move(found.fitted), std::move(found.mean_lower), std::move(found.mean_upper),
          std::move(found.lower),  std::move(found.upper),      std::move(found.scale)};
}

Variable variable_of(const Regressor& regressor, const Table& table) {
  const Column& column = table.column(regressor.column);
  if (regressor.levels.empty()) {
    return {column.name, [&column] { return copy_of(column.values); }, column.levels};
  }
  const mest::Variable factor{.name = column.name,
                              .inputs = {{column.name}},
                              .kind = mest::Variable::Kind::factor,
                              .levels = regressor.levels};
  return {column.name,
          [factor, &column, &table] { return level_codes(factor, column.values, table, true); },
          regressor.levels};
}

// The column as the table has it: a factor of numbers gets its numbers back.
void add_points(const Variable& variable, std::vector<double> values, bool text, Table& points) {
  for (double& value : values) {
    if (text || variable.levels.empty() || std::isnan(value)) continue;
    const std::string& level = variable.levels[static_cast<std::size_t>(value)];
    value = parse_number(level, '.').value_or(not_a_number);
  }
  const auto owned = std::make_shared<const std::vector<double>>(std::move(values));
  points.add({variable.name, *owned, owned, text ? variable.levels : std::vector<std::string>()});
}

}  // namespace

FittedModel model_of(const Fit& fit, const Table& table) {
  require_same_rows(fit, table.rows());
  std::vector<double> fitted =
      predict(fit, table, {.intervals = false, .allow_new_levels = true}).fitted;
  std::vector<Variable> variables;
  for (const Regressor& each : regressors(fit)) variables.push_back(variable_of(each, table));
  const auto curve = [&fit, &table, variables](const auto& columns, Index count) {
    Table points("the plot", count, {});
    for (std::size_t j = 0; j < columns.size(); ++j) {
      add_points(variables[j], columns[j], table.column(variables[j].name).is_text(), points);
    }
    return curve_at(fit, points, count);
  };
  return {fit.record().coefficients.formula->response->name, response(fit, table),
          std::move(fitted), std::move(variables), curve};
}

FittedModel model_of(const Fit& fit, MatrixView x, VectorView y) {
  require_same_rows(fit, x.rows);
  require_same_rows(fit, y.size);
  FittedModel model{"y", copy_of(y), fit.predict(x)};
  for (Index j = 0; j < x.columns; ++j) {
    model.variables.push_back({fmt::format("x{}", j + 1), [x, j] { return copy_of(x.column(j)); }});
  }
  model.curve = [&fit](const std::vector<std::vector<double>>& columns, Index count) {
    std::vector<double> values;
    for (const auto& column : columns) values.insert(values.end(), column.begin(), column.end());
    return curve_at(fit, MatrixView(values.data(), count, std::ssize(columns), 1, count), count);
  };
  return model;
}

}  // namespace mest::reporting
