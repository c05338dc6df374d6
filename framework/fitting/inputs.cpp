#include "framework/fitting/inputs.hpp"

#include "framework/expression/graph.hpp"
#include "framework/fail.hpp"

#include <algorithm>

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
  regression_.needs_leverages = covariance_.kind == Kind::hc2 || covariance_.kind == Kind::hc3;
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

}  // namespace mest
