#include "framework/data/inputs.hpp"

#include "framework/expression/graph.hpp"
#include "framework/fail.hpp"
#include "framework/kernels/block.hpp"

#include <algorithm>
#include <unordered_map>

namespace mest {
namespace {

constexpr Index most_coefficients = 10'000;
constexpr Index most_parameters = 100;

void check_settings(const Options& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    fail("the tolerance is {} but must be above 0 and below 1", options.tolerance);
  }
  if (options.max_iterations < 1) {
    fail("the limit on iterations is {} but must be 1 or more", options.max_iterations);
  }
  if (options.replications < 2 || options.replications > 1'000'000) {
    fail("the number of replications is {} but must be from 2 to 1000000", options.replications);
  }
  if (!(options.level > 0 && options.level < 1)) {
    fail("the confidence level is {} but must be above 0 and below 1", options.level);
  }
  if (options.scale && !(*options.scale > 0 && *options.scale < infinity)) {
    fail("the scale is {} but must be above 0 and finite", *options.scale);
  }
  if (options.sigma.given() && (options.weights.given() || options.scale)) {
    fail("sigma gives each row's scale in full, so it cannot be used with weights or a scale");
  }
  if (!options.scale_model.empty() && (options.sigma.given() || options.scale)) {
    fail("a scale model estimates the scale, so it cannot be used with a known scale or sigma");
  }
}

}  // namespace

Inputs::Inputs(const Table& table, std::string_view formula, const Options& options)
    : table_(&table),
      formula_text_(formula),
      formula_(options.start.empty() ? parse_formula(formula, table)
                                     : parse_curve_formula(formula, table, options.start)) {
  regression_.response = term_values_.of(*formula_->response, table);
  regression_.intercept = formula_->intercept;
  for (const Term& term : formula_->terms)
    regression_.columns.push_back(term_values_.of(term, table));
  if (formula_->curve) read_curve(*formula_->curve, options);
  if (!options.scale_model.empty()) {
    scale_formula_ = parse_scale_formula(options.scale_model, table, *formula_->response);
    auto& columns = regression_.scale_columns.emplace();
    for (const Term& term : scale_formula_->terms) columns.push_back(term_values_.of(term, table));
  }
  read_options(options);
}

Inputs::Inputs(MatrixView x, VectorView y, const Options& options)
    : Inputs(x, y, nullptr, options) {}

Inputs::Inputs(MatrixView x, VectorView y, const CurveFunction& curve, const Options& options) {
  if (static_cast<bool>(curve) == options.start.empty())
    fail("a nonlinear model and its start go together");
  if (x.rows != y.size) fail("the matrix has {} rows, but the response has {}", x.rows, y.size);
  if (!options.scale_model.empty()) fail("a scale model names columns, so it needs a table");
  regression_.response = y;
  regression_.intercept = options.intercept;
  regression_.columns.reserve(x.columns);
  for (Index j = 0; j < x.columns; ++j) regression_.columns.push_back(x.column(j));
  if (curve) {
    std::vector<Expr> inputs;
    for (int j = 0; j < x.columns + std::ssize(options.start); ++j) inputs.push_back(input(j));
    const std::span<const Expr> all(inputs);
    read_curve(curve(all.first(x.columns), all.subspan(x.columns)), options);
  }
  read_options(options);
}

void Inputs::read_curve(const Expr& prediction, const Options& options) {
  const Index size = std::ssize(options.start);
  if (size > most_parameters)
    fail("the model has {} parameters, and the limit is {}", size, most_parameters);
  const std::vector<Expr> parts = in_evaluation_order({&prediction, 1});
  regression_.start.resize(size);
  for (Index j = 0; j < size; ++j) {
    const auto& [name, start] = options.start[j];
    if (!std::isfinite(start)) fail("the start of `{}` is {} but must be finite", name, start);
    if (std::ranges::count(options.start, name, &Parameter::name) > 1)
      fail("`{}` has two starts", name);
    const std::uint64_t hash =
        input(static_cast<int>(std::ssize(regression_.columns) + j)).node().hash;
    if (std::ranges::none_of(parts, [&](const Expr& part) { return part.node().hash == hash; })) {
      fail("`{}` has a start, but the model does not use it", name);
    }
    regression_.start[j] = start;
    parameter_names_.push_back(name);
  }
  regression_.intercept = false;
  regression_.curve =
      std::make_shared<Curve>(prediction, regression_.columns, regression_.response, size);
}

void Inputs::read_options(const Options& options) {
  check_settings(options);
  const Index coefficients = regression_.coefficients();
  if (coefficients == 0) fail("the model has no coefficients");
  if (coefficients > most_coefficients) {
    fail("the model has {} coefficients, and the limit is {}", coefficients, most_coefficients);
  }
  weights_ = resolve(options.weights, "weights", false);
  sigma_ = resolve(options.sigma, "sigma", false);
  regression_.known_scale = sigma_ ? 1 : options.scale;

  using Kind = CovarianceRequest::Kind;
  covariance_ = CovarianceRequest::parse(options.covariance);
  const bool named = !covariance_.cluster_column.empty();
  cluster_ =
      resolve(named ? RowValues(covariance_.cluster_column) : options.cluster, "cluster", true);
  if (cluster_ && covariance_.kind == Kind::automatic) covariance_.kind = Kind::cluster;
  if (cluster_.has_value() != (covariance_.kind == Kind::cluster)) {
    fail("a clustered covariance and its labels go together, as in cluster(COLUMN)");
  }
}

std::optional<NamedValues> Inputs::resolve(const RowValues& given, std::string_view role,
                                           bool labels) const {
  if (!given.given()) return std::nullopt;
  if (given.values) {
    if (given.values->size != rows()) {
      fail("there are {} rows, but {} values of {}", rows(), given.values->size, role);
    }
    return NamedValues{std::string(role), *given.values};
  }
  if (table_ == nullptr)
    fail("a matrix has no column `{}`: pass {} as a vector", given.column, role);
  return NamedValues{given.column,
                     labels ? table_->column(given.column).values : table_->numbers(given.column)};
}

std::vector<NamedValues> Inputs::model_columns() const {
  std::vector<NamedValues> columns{
      {formula_ ? formula_->response->name : "y", regression_.response}};
  for (std::size_t j = 0; j < regression_.columns.size(); ++j) {
    columns.push_back(
        {formula_ ? formula_->terms[j].name : fmt::format("x{}", j + 1), regression_.columns[j]});
  }
  for (std::size_t j = 0; scale_formula_ && j < scale_formula_->terms.size(); ++j) {
    columns.push_back({scale_formula_->terms[j].name, (*regression_.scale_columns)[j]});
  }
  return columns;
}

std::string Inputs::place(Index row, std::string_view column) const {
  if (column.starts_with('`') && column.ends_with('`'))
    column = column.substr(1, column.size() - 2);
  return fmt::format("{}, column `{}`", place(row), column);
}

std::string Inputs::place(Index row) const {
  return table_ != nullptr ? table_->place(row) : fmt::format("row {}", row);
}

// NaN where it is missing.
double Inputs::row_scale(Index row) const {
  if (weights_) {
    const double weight = weights_->values[row];
    if (weight < 0 || weight == infinity) {
      fail("{}: the weight is {} but must be finite and not negative", place(row, weights_->name),
           weight);
    }
    return std::sqrt(weight);
  }
  const double sigma = sigma_ ? sigma_->values[row] : 1;
  if (sigma <= 0 || sigma == infinity) {
    fail("{}: sigma is {} but must be positive and finite", place(row, sigma_->name), sigma);
  }
  return 1 / sigma;
}

std::shared_ptr<const RowSet> Inputs::select_rows(bool thorough) {
  auto set = std::make_shared<RowSet>(RowSet{rows(), {}, {}});
  if (thorough || weights_ || sigma_ || cluster_) {
    const std::vector<NamedValues> columns =
        thorough ? model_columns() : std::vector<NamedValues>();
    if (weights_ || sigma_) set->scales.reserve(rows());
    set->size = rows_dropped_ = 0;
    for (Index row = 0; row < rows(); ++row) {
      const double scale = row_scale(row);
      bool missing = std::isnan(scale) || (cluster_ && std::isnan(cluster_->values[row]));
      const NamedValues* infinite = nullptr;
      for (const NamedValues& column : columns) {
        missing |= std::isnan(column.values[row]);
        if (infinite == nullptr && std::isinf(column.values[row])) infinite = &column;
      }
      if (missing && scale != 0) ++rows_dropped_;
      if (missing || scale == 0) continue;
      if (infinite != nullptr)
        fail("{}: the value is not a finite number", place(row, infinite->name));
      if (weights_ || sigma_) set->scales.push_back(scale);
      set->add(row, rows());
    }
  }
  const Index coefficients = regression_.coefficients();
  if (set->size < coefficients) {
    fail("there are fewer usable rows ({} of {}) than coefficients ({})", set->size, rows(),
         coefficients);
  }
  return set;
}

Clusters Inputs::clusters(const RowSet& rows) const {
  Clusters clusters;
  if (!cluster_) return clusters;
  std::unordered_map<double, std::int32_t> numbers;
  clusters.of_row.reserve(rows.size);
  for (Index i = 0; i < rows.size; ++i) {
    const auto next = static_cast<std::int32_t>(numbers.size());
    clusters.of_row.push_back(
        numbers.try_emplace(cluster_->values[rows.data_row(i)], next).first->second);
  }
  clusters.count = std::ssize(numbers);
  if (clusters.count < 2) fail("`{}` has one cluster, and at least 2 are needed", cluster_->name);
  return clusters;
}

void Inputs::report_not_finite(const RowSet& used) const {
  if (const auto& curve = regression_.curve) {
    const std::vector<double> bound = curve->bind(regression_.start);
    const Block block(curve->size() + 1);
    for (Index i = 0; i < used.size; ++i) {
      curve->load(bound, used, {i, 1}, true, block[0]);
      for (Index j = curve->size(); j >= 0; --j) {
        if (std::isfinite(square(*block[j]))) continue;
        fail("{}: at the start, the model{} is not finite. Choose another start.",
             place(used.data_row(i)),
             j < curve->size() ? fmt::format("'s derivative in `{}`", parameter_names_[j]) : "");
      }
    }
    fail("from this start, the model does not change with any parameter. Choose another start.");
  }
  double largest = 0;
  std::string where;
  for (const NamedValues& column : model_columns()) {
    for (Index row = 0; row < rows(); ++row) {
      if (!(std::abs(column.values[row]) > largest)) continue;
      largest = std::abs(column.values[row]);
      where = place(row, column.name);
    }
  }
  fail("{}: {} is so large beside the other values or weights that its square overflows", where,
       largest);
}

}  // namespace mest
