#include <mest/result.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

using Row = std::vector<std::string>;

std::string number(double value, int digits = 6) {
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return std::isnan(value) ? "NA" : fmt::format("{:.{}g}", value, digits);
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t j = 1; j < row.size(); ++j) text += fmt::format("  {:>{}}", row[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string table(const Fit& fit, std::string_view title, const std::vector<Estimate>& estimates,
                  bool with_tests) {
  if (estimates.empty()) return {};
  const char* letter = std::isinf(fit.degrees_of_freedom()) ? "z" : "t";
  Row header{"", "Estimate", "Std. Error"};
  if (with_tests)
    header.insert(header.end(),
                  {fmt::format("{} value", letter), fmt::format("Pr(>|{}|)", letter)});
  for (const double sign : {-1, 1}) header.push_back(number(50 * (1 + sign * fit.level())) + " %");
  header.emplace_back();
  std::vector<Row> rows{header};
  for (const Estimate& estimate : estimates) {
    Row row{estimate.name, number(estimate.estimate), number(estimate.std_error, 4)};
    if (with_tests) {
      row.push_back(number(estimate.statistic, 4));
      row.push_back(estimate.p_value < 2e-16 ? "<2e-16" : number(estimate.p_value, 3));
    }
    row.insert(row.end(), {number(estimate.lower, 5), number(estimate.upper, 5),
                           estimate.at_bound ? "(at its bound)" : ""});
    rows.push_back(std::move(row));
  }
  return fmt::format("\n{}:\n{}", title, aligned(rows));
}

std::string down_weighted(const Fit& fit) {
  constexpr std::size_t most_listed = 15;
  const std::vector<RowWeight> rows = fit.down_weighted();
  if (rows.empty()) return {};
  std::string text = fmt::format("Rows with under a quarter of full weight ({}):", rows.size());
  for (std::size_t i = 0; i < std::min(rows.size(), most_listed); ++i)
    text += fmt::format(" {}", rows[i].row + 1);
  return text + (rows.size() > most_listed ? " ...\n" : "\n");
}

}  // namespace

std::string summary(const Fit& fit) {
  std::string text;
  if (!fit.formula().empty()) text += fmt::format("Formula: {}\n", fit.formula());
  text += fmt::format("Loss:    {}\nRows:    {}", fit.loss().label(), fit.rows());
  if (fit.rows_dropped() > 0)
    text += fmt::format(" ({} more dropped for missing values)", fit.rows_dropped());
  text += "\n" + table(fit, "Coefficients", fit.coefficients(), true);
  text += table(fit, "Coefficients of the log scale", fit.scale_coefficients(), true);
  text += table(fit, "Shape", fit.shapes(), false) + "\n";

  if (!std::isnan(fit.scale())) text += fmt::format("Scale: {}\n", number(fit.scale()));
  text += down_weighted(fit);
  text += fmt::format("Standard errors: {}", fit.covariance_kind());
  if (std::isfinite(fit.degrees_of_freedom())) {
    text += fmt::format(", on {} degrees of freedom", fit.degrees_of_freedom());
  }
  if (fit.loss().traits().robust) {
    text += fmt::format("\nObjective: {}\n", number(fit.objective()));
  } else {
    text += fmt::format("\nLog-likelihood: {:.3f},  AIC: {:.3f},  BIC: {:.3f}\n",
                        fit.log_likelihood(), fit.aic(), fit.bic());
  }
  return text + fmt::format("{} after {} iteration{} of {}: {}\n",
                            fit.converged() ? "Converged" : "NOT CONVERGED", fit.iterations(),
                            fit.iterations() == 1 ? "" : "s", fit.solver(), fit.stop_reason());
}

}  // namespace mest
