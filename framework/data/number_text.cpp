#include "framework/data/number_text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <span>
#include <string>

namespace mest {
namespace {

using Words = std::span<const std::string_view>;
using namespace std::string_view_literals;

constexpr std::array blanks{" "sv, "\t"sv, "\r"sv, "\n"sv, "\u00A0"sv};
constexpr std::array minus_signs{"-"sv, "\u2212"sv, "\u2013"sv};
constexpr std::array group_marks{" "sv, "'"sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u2019"sv};

bool take_first(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return true;
  }
  return false;
}

bool take_last(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (!text.ends_with(word)) continue;
    text.remove_suffix(word.size());
    return true;
  }
  return false;
}

std::size_t move_digits(std::string_view& from, std::string& to) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto count =
      static_cast<std::size_t>(std::ranges::find_if_not(from, is_digit) - from.begin());
  to += from.substr(0, count);
  from.remove_prefix(count);
  return count;
}

// Moves the whole part of a number, less the marks between its groups. False if those are uneven.
bool move_whole_part(std::string_view& from, std::string& to, char decimal) {
  const bool may_group = !from.starts_with('0');
  std::size_t group = move_digits(from, to);
  if (!may_group || group == 0 || group > 3) return true;
  const std::array other_mark{decimal == '.' ? ","sv : "."sv};
  bool grouped = false;
  while (take_first(from, other_mark) || take_first(from, group_marks)) {
    group = move_digits(from, to);
    if (group != 2 && group != 3) return false;  // India groups by two, before the last three.
    grouped = true;
  }
  return !grouped || group == 3;
}

bool is_any_case_of(std::string_view cell, Words words) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  while (take_first(text, blanks) || take_last(text, blanks)) {
  }
  return text;
}

bool is_missing(std::string_view cell) {
  constexpr std::array words{""sv,    "NA"sv,  "N/A"sv,  "n/a"sv,  "#N/A"sv, "<NA>"sv,
                             "NaN"sv, "nan"sv, "NULL"sv, "null"sv, "\\N"sv};
  return std::ranges::contains(words, cell);
}

bool is_missing_number(std::string_view cell) {
  constexpr std::array words{"na"sv,  "n/a"sv, "n.a."sv, "nan"sv,     "null"sv,   "none"sv,
                             "nil"sv, "#na"sv, "#nv"sv,  "missing"sv, "."sv,      ".."sv,
                             "-"sv,   "--"sv,  "?"sv,    "\u2013"sv,  "\u2014"sv, "#null!"sv};
  return is_missing(cell) || is_any_case_of(cell, words);
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
  std::string plain;
  if (take_first(cell, minus_signs)) {
    plain = "-";
  } else if (cell.starts_with('+')) {
    cell.remove_prefix(1);
  }
  if (cell.starts_with('-') || !move_whole_part(cell, plain, decimal)) return std::nullopt;
  if (cell.starts_with(decimal)) {
    cell.remove_prefix(1);
    plain += '.';
    if (move_digits(cell, plain) == 0 && decimal == ',') return std::nullopt;
  }
  if (cell.starts_with('.')) return std::nullopt;
  const bool fortran = cell.starts_with("D+") || cell.starts_with("D-");
  plain.append(fortran ? "e" : "").append(cell.substr(fortran ? 1 : 0));
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = fast_float::from_chars(plain.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end || std::isnan(value)) return std::nullopt;
  return value;
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool looks_like_number(std::string_view cell) {
  constexpr std::array before{"-"sv, "("sv, "$"sv, "€"sv, "£"sv, "¥"sv, "'"sv, " "sv, "\u00A0"sv};
  constexpr std::array after{")"sv, "%"sv, "$"sv, "€"sv, "£"sv, " "sv, "\u00A0"sv};
  while (take_first(cell, before) || take_last(cell, after)) {
  }
  return cell.find_first_of("0123456789") != std::string_view::npos && is_number(cell);
}

}  // namespace mest
