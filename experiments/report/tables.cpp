#include "experiments/report/tables.hpp"

#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest::reporting {

std::string with_error(Figure figure) {
  const auto [value, error] = figure;
  if (!std::isfinite(value) || !std::isfinite(error) || error <= 0) return number(value);
  const auto power = [](double of) { return static_cast<int>(std::floor(std::log10(of))); };
  const int places = 1 - power(error);
  if (places >= -4 && places <= 6) {
    return decimals(value, std::max(places, 0)) + " ± " + decimals(error, std::max(places, 0));
  }
  const int digits = power(std::max(std::abs(value), error)) + 1 + places;
  return number(value, std::min(digits, 15)) + " ± " + number(error, 2);
}

std::string rows_of(const Fit& fit) {
  std::string used = counted(fit.rows(), "row");
  if (fit.rows_dropped() == 0) return used;
  return fmt::format("{}, after dropping {} with missing values", used, fit.rows_dropped());
}

void add_skipped(Page& page, std::string kind, const std::vector<Skipped>& skipped) {
  if (skipped.empty()) return;
  std::vector<Row> rows{{std::move(kind), "Reason"}};
  for (const auto& [name, reason] : skipped) rows.push_back({name, reason});
  page.heading("Skipped");
  page.table(rows, 2);
}

}  // namespace mest::reporting
