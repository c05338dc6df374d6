#include <mest/report.hpp>

#include "experiments/report/data_plots.hpp"
#include "experiments/report/noise_plots.hpp"
#include "experiments/report/tables.hpp"
#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mest::reporting {
namespace {

void add_outcome(Page& page, const Fit& fit) {
  std::vector<std::pair<std::string, std::string>> facts{{"Loss", fit.loss().label()},
                                                         {"Data", rows_of(fit)}};
  if (!std::isnan(fit.scale())) facts.emplace_back("Scale", number(fit.scale()));
  if (fit.converged() && !fit.loss().traits().robust) {
    facts.insert(facts.end(), {{"Log-likelihood", decimals(fit.log_likelihood(), 2)},
                               {"AIC", decimals(fit.aic(), 2)},
                               {"BIC", decimals(fit.bic(), 2)}});
  }
  facts.emplace_back("Solver", fit.solver() + ", " + counted(fit.iterations(), "iteration"));
  facts.emplace_back("Standard errors", fit.covariance_kind());
  page.facts(facts);
  if (!fit.converged()) {
    page.warning(
        fmt::format("NOT CONVERGED: {}. This page shows where the search stopped, which is "
                    "not an estimate.",
                    fit.stop_reason()));
  }
  for (const std::string& warning : fit.warnings()) page.warning(warning);
}

void add_estimates(Page& page, const Fit& fit) {
  const std::string level = number(100 * fit.level()) + "%";
  std::vector<Row> rows{{"Term", "Estimate", "Standard error", "Lower " + level, "Upper " + level,
                         std::isfinite(fit.degrees_of_freedom()) ? "t" : "z", "p"}};
  const auto add = [&](const std::string& prefix, const std::vector<Estimate>& estimates) {
    for (const Estimate& of : estimates) {
      rows.push_back({prefix + of.name + (of.at_bound ? " (at its limit)" : ""),
                      number(of.estimate, 6), number(of.std_error), number(of.lower, 5),
                      number(of.upper, 5), number(of.statistic, 3),
                      of.p_value < 2e-16 ? "< 2e−16" : number(of.p_value, 2)});
    }
  };
  add("", fit.coefficients());
  add("log scale: ", fit.scale_coefficients());
  add("shape: ", fit.shapes());
  page.heading("Estimates");
  page.table(rows);
}

void add_residual_plot(Page& page, const Fit& fit, const FittedRows& rows) {
  const bool scaled = !rows.residuals.standardised.empty();
  const Values y = scaled ? rows.residuals.standardised : rows.residuals.raw;
  Range usual{0, 0};
  if (scaled) {
    const Distribution noise = expected_noise(fit);
    usual = {noise.quantile(0.025), noise.quantile(0.975)};
  }
  const Range range = range_of(y).include(usual.low).include(usual.high);
  Chart chart(
      data_axis("Fitted value", rows.fitted),
      scaled ? Axis::residual("Standardised residual", range) : Axis::linear("Residual", range));
  const std::array sides{chart.x().value_at(0), chart.x().value_at(1)};
  if (scaled) {
    chart.band(
        sides, std::array{usual.low, usual.low}, std::array{usual.high, usual.high},
        {.legend = "95% of " + noise_name(fit) + " noise", .colour = palette[5], .opacity = 0.18});
  }
  rows.draw(chart, rows.fitted, y);
  chart.horizontal_rule(0);
  page.figure("residuals", "Residuals against fitted values", chart,
              fit.scale() == 0 ? "The scale is 0, so the residuals have no law to check."
                               : "A bend means a missing term. A funnel means that the scale "
                                 "varies, which weights or a scale model can describe.");
}

void add_weight_plot(Page& page, const FittedRows& rows) {
  std::vector<double> numbers(rows.weights.size());
  std::iota(numbers.begin(), numbers.end(), 1.0);
  Chart chart(Axis::whole("Row", range_of(numbers)),
              Axis::linear("Share of full weight", range_of(rows.weights).include(0).include(1)));
  rows.draw(chart, numbers, rows.weights);
  chart.horizontal_rule(FittedRows::low_weight);
  page.figure("weights", "Weight of each row", chart,
              "How much each row counts, beside one that lies on the fit.");
}

void add_outliers(Page& page, const FittedRows& rows) {
  if (rows.outliers.empty()) return;
  const std::vector<double>& standardised = rows.residuals.standardised;
  std::vector<Row> table{{"Row", "Observed", "Fitted", "Residual"}};
  if (!standardised.empty()) table[0].emplace_back("Standardised");
  if (!rows.weights.empty()) table[0].emplace_back("Weight");
  for (const Index i : rows.outliers) {
    Row& row = table.emplace_back(Row{std::to_string(i + 1), number(rows.observed[i], 6),
                                      number(rows.fitted[i], 6), number(rows.residuals.raw[i])});
    if (!standardised.empty()) row.push_back(decimals(standardised[i], 2));
    if (!rows.weights.empty()) row.push_back(decimals(rows.weights[i], 3));
  }
  page.heading("The rows farthest from the fit");
  const Index low = std::ranges::count_if(
      rows.weights, [](double weight) { return weight < FittedRows::low_weight; });
  page.paragraph((rows.weights.empty()
                      ? ""
                      : fmt::format("Down-weighted, to under a quarter of full weight: {}. ",
                                    counted(low, "row"))) +
                 "Rows are numbered from 1, after the header.");
  if (!rows.weights.empty()) add_weight_plot(page, rows);
  page.narrow_table(table);
}

Report fit_page(const Fit& fit, FittedModel model) {
  const FittedRows rows(fit, std::move(model.observed), std::move(model.fitted));
  Page page("Fit", fit.formula().empty() ? "y ~ X" : fit.formula());
  add_outcome(page, fit);
  add_estimates(page, fit);
  if (range_of(rows.observed).empty()) return std::move(page).finish();  // It failed at its start.
  page.heading("Data and residuals");
  add_data_plots(page, fit, model, rows);
  add_residual_plot(page, fit, rows);
  if (!rows.residuals.standardised.empty()) {
    add_qq_plot(page, fit, rows.residuals);
    add_histogram(page, fit, rows.residuals);
  }
  add_outliers(page, rows);
  return std::move(page).finish();
}

}  // namespace
}  // namespace mest::reporting

namespace mest {

Report report(const Fit& fit, const Table& table) {
  return reporting::fit_page(fit, reporting::model_of(fit, table));
}

Report report(const Fit& fit, MatrixView x, VectorView y) {
  return reporting::fit_page(fit, reporting::model_of(fit, x, y));
}

}  // namespace mest
