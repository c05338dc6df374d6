#include <mest/report.hpp>

#include "experiments/report/tables.hpp"
#include "experiments/report/text.hpp"
#include "framework/fail.hpp"

#include <algorithm>
#include <cmath>

namespace mest::reporting {
namespace {

// The cells of one kind of data, one for each estimator.
using Scenario = std::span<const StudyCell>;

// One plot's scenarios, with what they share and what tells each apart.
struct Panel {
  std::span<const Scenario> scenarios;
  std::string shared;
  std::vector<std::string> names;
};

Panel panel_of(std::span<const Scenario> scenarios) {
  using Describe = std::string (*)(const StudyCell&);
  constexpr std::array<Describe, 3> parts{
      [](const StudyCell& cell) { return cell.noise + " noise"; },
      [](const StudyCell& cell) {
        return cell.contamination == "none" ? std::string("no contamination") : cell.contamination;
      },
      [](const StudyCell& cell) { return fmt::format("n = {}", cell.size); }};
  const auto append = [](std::string& text, const char* separator, const std::string& part) {
    text += (text.empty() ? "" : separator) + part;
  };
  Panel panel{scenarios, {}, std::vector<std::string>(scenarios.size())};
  for (const Describe part : parts) {
    const std::string first = part(scenarios[0][0]);
    if (std::ranges::all_of(scenarios, [&](Scenario other) { return part(other[0]) == first; })) {
      append(panel.shared, ", ", first);
      continue;
    }
    for (std::size_t k = 0; k < scenarios.size(); ++k) {
      append(panel.names[k], "\n", part(scenarios[k][0]));
    }
  }
  return panel;
}

// A row for each scenario, and in it a marker with its 95% Monte Carlo interval for each estimator.
Chart dot_chart(const Panel& panel, Index coefficient, Figure CoefficientFigures::* measure,
                const std::string& label, double reference, std::string meaning) {
  const bool share = measure == &CoefficientFigures::coverage;
  const auto interval = [&](const StudyCell& cell) {
    const auto [value, error] = cell.coefficients.at(coefficient).*measure;
    const double reach = std::isfinite(error) ? 1.96 * error : 0;
    // A ratio's error is nearer to normal in its logarithm, and so stays above 0.
    const double factor = std::exp(std::min(reach / value, 3.0));
    return share ? std::array{std::max(value - reach, 0.0), value, std::min(value + reach, 1.0)}
                 : std::array{value / factor, value, value * factor};
  };
  Range range{reference, reference};
  for (const Scenario scenario : panel.scenarios) {
    for (const StudyCell& cell : scenario) range.include(interval(cell));
  }
  const Index estimators = std::ssize(panel.scenarios[0]);
  Chart chart((share ? Axis::linear : Axis::positive)(label, range),
              Axis::categories("", panel.names), std::max(52.0, 11 * real(estimators + 1)));
  chart.vertical_rule(reference, std::move(meaning));
  for (Index e = 0; e < estimators; ++e) {
    Style style = series_style(e, panel.scenarios[0][e].estimator);
    style.dash = {};
    style.width = 1.4;
    std::vector<double> x;
    std::vector<double> y;
    std::vector<double> bar_x;
    std::vector<double> bar_y;
    for (const Scenario scenario : panel.scenarios) {
      const auto [lower, value, upper] = interval(scenario[e]);
      y.push_back(real(std::ssize(x)) - 0.5 + (real(e + 1) / real(estimators + 1)));
      x.push_back(value);
      bar_x.insert(bar_x.end(), {lower, upper, not_a_number});
      bar_y.insert(bar_y.end(), 3, y.back());
    }
    chart.line(bar_x, bar_y, style);
    chart.markers(x, y, style);
  }
  return chart;
}

void add_coefficient(Page& page, const StudyResult& result, const std::vector<Panel>& panels,
                     Index coefficient) {
  const std::string& name = result.cells[0].coefficients.at(coefficient).name;
  const std::string& baseline = result.cells[0].estimator;
  const std::string level = number(100 * result.study.level) + "%";
  page.heading(fmt::format("Estimates of {}", name));
  for (const Panel& panel : panels) {
    const std::string where = panel.shared.empty() ? "" : ": " + panel.shared;
    const std::string suffix = fmt::format("-{}-{}", coefficient, &panel - panels.data() + 1);
    page.figure("efficiency" + suffix, "Efficiency" + where,
                dot_chart(panel, coefficient, &CoefficientFigures::efficiency,
                          "Efficiency for " + name, 1, "as good as " + baseline),
                fmt::format("The mean squared error of {} over each estimator's: right is better. "
                            "Bars are 95% Monte Carlo intervals.",
                            baseline));
    page.figure("coverage" + suffix, "Coverage" + where,
                dot_chart(panel, coefficient, &CoefficientFigures::coverage, "Coverage of " + name,
                          result.study.level, "nominal " + level),
                fmt::format("The share of {} intervals that hold the truth.", level));
  }
}

void add_tables(Page& page, const StudyResult& result) {
  const Row key{"n", "Noise", "Contamination", "Estimator"};
  std::vector<Row> rows{key};
  std::vector<Row> failures{key};
  rows[0].insert(rows[0].end(), {"Term", "Bias", "RMSE", "Efficiency", "Coverage", "Width", "ms"});
  failures[0].insert(failures[0].end(), {"Failures", "The first one's reason"});
  for (const StudyCell& cell : result.cells) {
    const Row names{std::to_string(cell.size), cell.noise, cell.contamination, cell.estimator};
    for (const CoefficientFigures& of : cell.coefficients) {
      Row& row = rows.emplace_back(names);
      row.insert(row.end(), {of.name, with_error(of.bias), with_error(of.rmse),
                             with_error(of.efficiency), with_error(of.coverage),
                             number(of.width.value, 3), number(1e3 * cell.seconds.value, 2)});
    }
    if (cell.failures == 0) continue;
    Row& row = failures.emplace_back(names);
    row.insert(row.end(), {std::to_string(cell.failures), cell.first_failure});
  }
  if (failures.size() > 1) {
    page.heading("Failed fits");
    page.table(failures, 6);
  }
  page.heading("All figures");
  page.paragraph("Each ± its Monte Carlo standard error. The time is that of one fit.");
  page.table(rows, 5);
}

}  // namespace
}  // namespace mest::reporting

mest::Report mest::report(const StudyResult& result) {
  using namespace reporting;
  const Study& study = result.study;
  const std::size_t estimators = study.estimators.size();
  const std::size_t per_size = study.noise.size() * study.contamination.size();
  if (result.cells.empty() || result.cells.size() != study.sizes.size() * per_size * estimators) {
    fail("the result has {} cells, which is not the grid of its study", result.cells.size());
  }
  std::vector<Scenario> scenarios;
  for (std::size_t k = 0; k < result.cells.size(); k += estimators) {
    scenarios.push_back(Scenario(result.cells).subspan(k, estimators));
  }
  // One plot holds a small grid. A larger one has a plot for each size.
  const std::size_t rows = scenarios.size() <= 8 || per_size == 1 ? scenarios.size() : per_size;
  std::vector<Panel> panels;
  for (std::size_t k = 0; k < scenarios.size(); k += rows) {
    panels.push_back(panel_of(std::span(scenarios).subspan(k, rows)));
  }

  Index failures = 0;
  for (const StudyCell& cell : result.cells) failures += cell.failures;
  Page page("Monte Carlo study", study.title.empty() ? "Efficiency and coverage" : study.title);
  page.facts({{"Each cell", counted(study.replications, "replication")},
              {"Grid", counted(std::ssize(scenarios), "scenario") + " × " +
                           counted(std::ssize(study.estimators), "estimator")},
              {"Failed", counted(failures, "fit")},
              {"Seed", std::to_string(study.seed)}});
  if (failures > 0) page.warning("Some fits failed. The figures are over those that converged.");
  // The predictors are drawn alike, and contamination falls on x1, so x1 speaks for the slopes.
  const bool has_both = study.design.intercept && study.coefficients.size() > 1;
  if (has_both) add_coefficient(page, result, panels, 1);
  add_coefficient(page, result, panels, 0);
  add_tables(page, result);
  return std::move(page).finish();
}
