#include "framework/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest {

std::string rounded(double value, int digits) {
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return std::isnan(value) ? "NA" : fmt::format("{:.{}g}", value, digits);
}

std::string aligned(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t j = 1; j < row.size(); ++j) text += fmt::format("  {:>{}}", row[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace mest
