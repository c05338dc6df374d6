#pragma once

#include "framework/numbers.hpp"

#include <fast_float/fast_float.h>

#include <optional>
#include <string_view>

namespace mest {

/// The number that the whole of the text spells; NaN for a missing value; nothing for other text.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.empty() || text == "NA") return not_a_number;
  if (text[0] == '+' && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return value;
}

}  // namespace mest
