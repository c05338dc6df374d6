#include "framework/data/inputs.hpp"

#include "framework/expression/graph.hpp"
#include "framework/fail.hpp"
#include "framework/formula/levels.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"

#include <algorithm>
#include <unordered_map>

namespace mest {
namespace {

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

std::vector<char> rows_not_finite(std::span<const NamedValues> columns, Index rows) {
  std::vector<char> found(rows);
  std::vector<kernels::Source> sources;
  for (const NamedValues& column : columns) sources.push_back(source_of(column.values));
  const Index size = std::ssize(sources);
  const std::vector<double> zeros(size);
  sum_over_rows(size > 0 ? rows : 0, size + 1, {}, [&](Index begin, Index end, double* /*sums*/) {
    const Block block(size);
    for_each_block(begin, end, rows, size, [&](kernels::Rows part) {
      kernels::active().pack(sources, part, nullptr, block[0]);
      // 0 times what is not finite is NaN.
      kernels::active().combine(block.columns(0, size), zeros.data(), nullptr,
                                kernels::padded(part.count), block[0]);
      std::transform(block[0], block[0] + part.count, &found[part.first],
                     [](double sum) { return sum != 0; });
    });
  });
  return found;
}

}  // namespace

Inputs::Inputs(const Table& table, std::string_view formula, const Options& options)
    : table_(&table),
      formula_text_(formula),
      formula_(options.start.empty() ? parse_formula(formula, table)
                                     : parse_curve_formula(formula, table, options.start)) {
  frame_.emplace(*formula_, table);
  regression_.response = frame_->values_of(*formula_->response);
  regression_.intercept = formula_->intercept;
  variables_ = frame_->variables();
  variables_.insert(variables_.begin(), {formula_->response->name, regression_.response});
  if (const auto& offset = frame_->offset()) {
    regression_.response =
        frame_->computed(input(0) - input(1), std::array{regression_.response, *offset});
  }
  if (formula_->curve) {
    regression_.columns = frame_->columns(*formula_, false);
    read_curve(*formula_->curve, options);
  }
  if (!options.scale_model.empty()) {
    scale_formula_ = parse_scale_formula(options.scale_model, table, *formula_->response);
    std::ranges::copy(scale_frame_.emplace(*scale_formula_, table).variables(),
                      std::back_inserter(variables_));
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
  for (Index j = 0; j < x.columns; ++j) regression_.columns.push_back(source_of(x.column(j)));
  if (curve) {
    std::vector<Expr> inputs;
    inputs.reserve(x.columns + options.start.size());
    for (int j = 0; j < x.columns + std::ssize(options.start); ++j) inputs.push_back(input(j));
    const std::span<const Expr> all(inputs);
    read_curve(curve({all.first(x.columns), "column"}, {all.subspan(x.columns), "start"}), options);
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
    names_.push_back(name);
  }
  regression_.intercept = false;
  regression_.curve =
      std::make_shared<Curve>(prediction, regression_.columns, regression_.response, size);
}

void Inputs::read_options(const Options& options) {
  check_settings(options);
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
  return NamedValues{given.column, labels ? VectorView(table_->column(given.column).values)
                                          : table_->numbers(given.column)};
}

// A matrix's columns get their names only when they are searched.
const std::vector<NamedValues>& Inputs::variables() {
  if (!variables_.empty()) return variables_;
  variables_.push_back({"y", regression_.response});
  for (const kernels::Source& column : regression_.columns) {
    variables_.push_back(
        {fmt::format("x{}", variables_.size()), {column.data, rows(), column.stride}});
  }
  return variables_;
}

bool Inputs::hides_missing_values() const {
  return regression_.curve || (formula_ && formula_->has_factors()) ||
         (scale_formula_ && (scale_formula_->has_factors() || !scale_formula_->offsets.empty()));
}

bool Inputs::has_row_scales() const {
  return weights_ || sigma_ || (scale_frame_ && scale_frame_->offset());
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

std::shared_ptr<RowSet> Inputs::usable_rows(bool thorough) {
  auto set = std::make_shared<RowSet>(RowSet{rows(), {}, {}});
  const bool scaled = has_row_scales();
  if (!thorough && !scaled && !cluster_) return set;
  const std::span<const NamedValues> columns =
      thorough ? std::span(variables()) : std::span<const NamedValues>();
  const std::vector<char> suspect = rows_not_finite(columns, rows());
  const VectorView* offset =
      scale_frame_ && scale_frame_->offset() ? &*scale_frame_->offset() : nullptr;
  if (scaled) set->scales.reserve(rows());
  set->size = rows_dropped_ = 0;
  for (Index row = 0; row < rows(); ++row) {
    const double scale = scaled ? row_scale(row) : 1;
    const auto checked = columns.first(suspect[row] != 0 ? columns.size() : 0);
    const bool missing = std::isnan(scale) || (cluster_ && std::isnan(cluster_->values[row])) ||
                         std::ranges::any_of(checked, [&](const NamedValues& column) {
                           return std::isnan(column.values[row]);
                         });
    if (missing && scale != 0) ++rows_dropped_;
    if (missing || scale == 0) continue;
    for (const auto& [name, values] : checked) {
      if (std::isinf(values[row])) fail("{}: the value is not a finite number", place(row, name));
    }
    if (scaled)
      set->scales.push_back(offset != nullptr ? scale * std::exp(-(*offset)[row]) : scale);
    set->add(row, rows());
  }
  return set;
}

std::vector<kernels::Source> Inputs::expand(Formula& formula, Frame& frame, const RowSet& rows,
                                            std::vector<std::string>& names) {
  frame.learn_levels(formula, rows);
  for (const Variable& variable : formula.variables) {
    if (variable.levels.size() != 1) continue;
    warnings_.push_back(fmt::format(
        "`{}` has only the level \"{}\" in the rows used, so there is nothing to contrast",
        variable.name, variable.levels[0]));
  }
  names = formula.column_names();
  if (formula.intercept) names.insert(names.begin(), "(Intercept)");
  return frame.columns(formula, true);  // The rows left out may have other levels.
}

void Inputs::report_no_rows() {
  for (const auto& [name, values] : variables()) {
    Index row = 0;
    while (row < values.size && std::isnan(values[row])) ++row;
    if (row > 0 && row == values.size)
      fail("there are no usable rows: `{}` is missing in all", name);
  }
  fail("there are no usable rows, of {}: each needs every column of the model", rows());
}

std::shared_ptr<const RowSet> Inputs::select_rows(bool thorough) {
  const std::shared_ptr<RowSet> set = usable_rows(thorough);
  if (set->size == 0) report_no_rows();
  if (formula_ && names_.empty()) regression_.columns = expand(*formula_, *frame_, *set, names_);
  if (scale_formula_ && scale_names_.empty()) {
    regression_.scale_columns = expand(*scale_formula_, *scale_frame_, *set, scale_names_);
  }
  const Index coefficients = regression_.coefficients();
  if (coefficients == 0) fail("the model has no coefficients");
  if (coefficients > most_coefficients) {
    fail("the model has {} coefficients, and the limit is {}", coefficients, most_coefficients);
  }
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
    if (table_ != nullptr)
      check_label(cluster_->values[rows.data_row(i)], *table_, rows.data_row(i), cluster_->name);
    const auto next = static_cast<std::int32_t>(numbers.size());
    clusters.of_row.push_back(
        numbers.try_emplace(cluster_->values[rows.data_row(i)], next).first->second);
  }
  clusters.count = std::ssize(numbers);
  if (clusters.count < 2) fail("`{}` has one cluster, and at least 2 are needed", cluster_->name);
  return clusters;
}

void Inputs::report_not_finite(const RowSet& used) {
  if (const auto& curve = regression_.curve) {
    const std::vector<double> bound = curve->bind(regression_.start);
    const Block block(curve->size() + 1);
    for (Index i = 0; i < used.size; ++i) {
      curve->load(bound, used, {i, 1}, true, block[0]);
      for (Index j = curve->size(); j >= 0; --j) {
        if (std::isfinite(square(*block[j]))) continue;
        fail("{}: at the start, the model{} is not finite. Choose another start.",
             place(used.data_row(i)),
             j < curve->size() ? fmt::format("'s derivative in `{}`", names_[j]) : "");
      }
    }
    fail("from this start, the model does not change with any parameter. Choose another start.");
  }
  double largest = 0;
  std::string where;
  for (const NamedValues& column : variables()) {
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
