// How people spell numbers and missing values.
#pragma once

#include <optional>
#include <string_view>

namespace mest {

/// Without the blanks round it, no-break spaces included.
std::string_view trimmed(std::string_view text);

/// Empty, NA and the like, which are missing in any column.
bool is_missing(std::string_view cell);
/// Those, and "-", "None" and the like, which could be labels in a column of text.
bool is_missing_number(std::string_view cell);

/// The number that the whole cell spells with this decimal mark. Thousands may be grouped.
std::optional<double> parse_number(std::string_view cell, char decimal);
/// Whether it does so with either mark.
bool is_number(std::string_view cell);
/// Whether it is a finite number, or would be without a currency, a percent sign or brackets.
bool looks_like_number(std::string_view cell);

}  // namespace mest
