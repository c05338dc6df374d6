#include "experiments/figure_text.hpp"

#include "framework/text_table.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mest {

std::string with_error(const Figure& figure) {
  const auto [value, error] = figure;
  if (!(error > 0) || !std::isfinite(value + error)) return rounded(value, 4);
  const int decimals = 1 - static_cast<int>(std::floor(std::log10(error)));
  if (decimals < 0 || decimals > 7) {
    return fmt::format("{} ({})", rounded(value, 4), rounded(error, 2));
  }
  return fmt::format("{:.{}f} ({:.{}f})", value, decimals, error, decimals);
}

}  // namespace mest
