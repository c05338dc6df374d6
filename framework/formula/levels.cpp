#include "framework/formula/levels.hpp"

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace mest {
namespace {

constexpr std::size_t most_levels_unasked = 500;
constexpr std::size_t most_dates_unasked = 24;

const Column* text_behind(const Variable& variable, const Table& table) {
  const Column* column = variable.transform ? nullptr : &table.column(variable.inputs[0].column);
  return column != nullptr && column->is_text() ? column : nullptr;
}

// As R writes it, in 15 digits, unless those could be another level's too.
std::string label_of(double value, bool exact) {
  return exact ? fmt::format("{}", value + 0.0) : fmt::format("{:.15g}", value + 0.0);
}

// Such as 2024-01-31, 31/01/24 or 12:30.
bool looks_like_date(std::string_view text) {
  const std::size_t mark = text.find_first_not_of("0123456789");
  if (mark == 0 || mark > 4 || !std::string_view("-/.:").contains(text[mark])) {
    return false;
  }
  return text[mark] == ':' || text.find(text[mark], mark + 1) != std::string_view::npos;
}

void check_is_factor(const Variable& variable, const Column& column, const Table& table,
                     const std::vector<std::string>& levels, Index rows) {
  const auto numbers = std::ranges::count_if(column.levels, looks_like_number);

  if (numbers > 0) {
    std::string cause;
    try {
      static_cast<void>(table.numbers(column.name));
    } catch (const InputError& error) {
      cause = error.what();
    }
    fail("{}. If the column holds labels and not numbers, write factor({}).", cause, variable.name);
  }
  const Index count = std::ssize(levels);
  const bool dates =
      levels.size() > most_dates_unasked && std::ranges::all_of(levels, looks_like_date);
  const bool labels = (2 * count > rows && count >= 10) || (count == rows && count > 2);
  if (!dates && !labels && levels.size() <= most_levels_unasked) return;
  fail(
      "column `{0}` has {1} different {2} in {3} rows, such as \"{4:.40}\", and each would get a "
      "coefficient. Leave it out with `- {5}`, or write factor({5}) if that is what you want.",
      column.name, count, dates ? "dates" : "labels", rows, levels.front(), variable.name);
}

std::vector<std::string> text_levels(const Variable& variable, const Column& column,
                                     const Table& table, const RowSet& rows) {
  std::vector<char> seen(column.levels.size());
  for (Index i = 0; i < rows.size; ++i)
    seen[static_cast<std::size_t>(column.values[rows.data_row(i)])] = 1;
  std::vector<std::string> levels;
  for (std::size_t k = 0; k < seen.size(); ++k) {
    if (seen[k] != 0) levels.push_back(column.levels[k]);
  }
  if (variable.kind == Variable::Kind::text)
    check_is_factor(variable, column, table, levels, rows.size);
  if (!column.categorical) std::ranges::sort(levels);
  return levels;
}

// A new file may spell a level otherwise: 1.0 for 1, or True for TRUE.
class LevelIndex {
 public:
  explicit LevelIndex(const std::vector<std::string>& levels) {
    for (double code = 0; const std::string& level : levels) {
      by_text_.try_emplace(level, code);
      if (const auto number = value_of(level)) by_number_.try_emplace(*number, code);
      ++code;
    }
  }

  [[nodiscard]] double of(const std::string& text) {
    if (const auto found = by_text_.find(text); found != by_text_.end()) return found->second;
    const std::optional<double> number = value_of(text);
    return number ? of(*number) : not_a_number;
  }

  [[nodiscard]] double of(double number) {
    if (const auto found = by_number_.find(number); found != by_number_.end()) return found->second;
    const auto rounded = by_text_.find(label_of(number, false));
    return rounded == by_text_.end() ? not_a_number : by_number_[number] = rounded->second;
  }

 private:
  static std::optional<double> value_of(std::string_view text) {
    const std::optional<double> truth = truth_of(text);
    return truth ? truth : parse_number(text, '.');
  }

  std::unordered_map<std::string_view, double> by_text_;
  std::unordered_map<double, double> by_number_;
};

}  // namespace

std::optional<double> truth_of(std::string_view text) {
  if (text == "TRUE" || text == "True" || text == "true") return 1;
  if (text == "FALSE" || text == "False" || text == "false") return 0;
  return std::nullopt;
}

void check_label(double label, const Table& table, Index row, std::string_view name) {
  if (std::abs(label) < 0x1p53) return;
  fail("{}, column `{}`: {} is too long a number to serve as a label. Put a letter in it.",
       table.place(row), name, label);
}

std::vector<std::string> levels_in(const Variable& variable, VectorView values, const Table& table,
                                   const RowSet& rows) {
  if (variable.kind == Variable::Kind::logical) return {"FALSE", "TRUE"};
  if (const Column* column = text_behind(variable, table)) {
    return text_levels(variable, *column, table, rows);
  }
  std::unordered_map<double, Index> first_rows;
  for (Index i = 0; i < rows.size && std::ssize(first_rows) <= most_coefficients + 1; ++i) {
    first_rows.try_emplace(values[rows.data_row(i)], rows.data_row(i));
  }
  const std::map sorted(first_rows.begin(), first_rows.end());
  std::vector<std::string> levels;
  for (const bool exact : {false, true}) {
    levels.clear();
    for (const auto& [value, row] : sorted) {
      check_label(value, table, row, variable.inputs[0].column);
      levels.push_back(label_of(value, exact));
    }
    if (std::ranges::adjacent_find(levels) == levels.end()) break;
  }
  return levels;
}

std::vector<double> level_codes(const Variable& variable, VectorView values, const Table& table,
                                bool allow_new_levels) {
  LevelIndex index(variable.levels);
  const Column* text = text_behind(variable, table);
  std::vector<double> of_own;
  for (std::size_t k = 0; text != nullptr && k < text->levels.size(); ++k) {
    of_own.push_back(index.of(text->levels[k]));
  }
  std::vector<double> codes(values.size, not_a_number);
  for (Index row = 0; row < values.size; ++row) {
    const double value = values[row];
    if (!std::isfinite(value)) continue;
    codes[row] = text != nullptr ? of_own[static_cast<std::size_t>(value)] : index.of(value);
    if (allow_new_levels || !std::isnan(codes[row])) continue;
    const std::string label =
        text != nullptr ? text->levels[static_cast<std::size_t>(value)] : label_of(value, true);
    const auto listed =
        std::span(variable.levels).first(std::min<std::size_t>(variable.levels.size(), 12));
    fail(
        "{}, column `{}`: \"{:.80}\" is a new level, which the model has no coefficient for.{} "
        "Its levels are: {}{}",
        table.place(row), variable.inputs[0].column, label,
        text != nullptr ? suggestion(label, variable.levels) : "", fmt::join(listed, ", "),
        listed.size() < variable.levels.size() ? ", ..." : "");
  }
  return codes;
}

}  // namespace mest
