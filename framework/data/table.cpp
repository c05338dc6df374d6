#include <mest/table.hpp>

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace mest {
namespace {

void check_codes(const Column& column) {
  for (Index row = 0; row < column.values.size && column.is_text(); ++row) {
    const double code = column.values[row];
    if (std::isnan(code) || (code >= 0 && code < real(std::ssize(column.levels)))) continue;
    fail("row {}, column `{}`: there is no level {}", row, column.name, code);
  }
}

}  // namespace

Table::Table(std::string source, Index rows, std::map<Index, Index> lines)
    : rows_(rows), source_(std::move(source)), lines_(std::move(lines)) {}

void Table::add(Column column) {
  if (find(column.name) != nullptr) fail("there are two columns named `{}`", column.name);
  if (columns_.empty() && source_.empty()) rows_ = column.values.size;
  if (column.fault.empty() && column.values.size != rows_) {
    fail("column `{}` has {} rows, but the table has {}", column.name, column.values.size, rows_);
  }
  check_codes(column);
  positions_.emplace(column.name, columns_.size());
  columns_.push_back(std::move(column));
}

void Table::add(std::string name, std::vector<double> values) {
  const auto owned = std::make_shared<const std::vector<double>>(std::move(values));
  add(Column{std::move(name), *owned, owned});
}

void Table::add_text(std::string name, const std::vector<std::string>& cells) {
  const auto codes = std::make_shared<std::vector<double>>();
  std::vector<std::string> levels;
  std::unordered_map<std::string_view, double> known;
  for (const std::string& cell : cells) {
    const auto [entry, is_new] =
        known.try_emplace(cell, cell.empty() ? not_a_number : real(std::ssize(levels)));
    if (is_new && !cell.empty()) levels.push_back(cell);
    codes->push_back(entry->second);
  }
  add(Column{std::move(name), *codes, codes, std::move(levels)});
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> all(columns_.size());
  std::ranges::transform(columns_, all.begin(), &Column::name);
  return all;
}

const Column* Table::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : &columns_[found->second];
}

const Column& Table::column(std::string_view name) const {
  if (const Column* found = find(name)) {
    if (!found->fault.empty()) throw InputError(found->fault);
    return *found;
  }
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names = this->names();
  const std::string advice = suggestion(name, names);
  if (names.size() > most_listed) {
    names.resize(most_listed);
    names.emplace_back("...");
  }
  fail("{} has no column `{}`.{} Its columns are: {:.60}", source_.empty() ? "the table" : source_,
       name, advice, fmt::join(names, ", "));
}

VectorView Table::numbers(std::string_view name) const {
  const Column& found = column(name);
  if (!found.is_text()) return found.values;
  const auto read_with = [&](char decimal) {
    return std::ranges::count_if(found.levels, [&](const std::string& level) {
      return parse_number(level, decimal).has_value();
    });
  };
  const char decimal = read_with(',') > read_with('.') ? ',' : '.';
  for (Index row = 0; row < rows_; ++row) {
    if (std::isnan(found.values[row])) continue;
    const std::string& cell = found.levels[static_cast<std::size_t>(found.values[row])];
    if (is_missing_number(cell) || parse_number(cell, decimal)) continue;
    fail("{}, column `{}`: \"{:.80}\" is not a {}number", place(row), name, cell,
         looks_like_number(cell) ? "plain " : "");
  }
  if (source_.empty()) fail("column `{}` holds text, not numbers", name);
  fail(
      "{}, column `{}`: its numbers have another decimal mark than the file was read with. "
      "If its own is right, give --decimal \"{}\"",
      place(0), name, decimal);
}

std::string Table::place(Index row) const {
  if (lines_.empty()) return fmt::format("row {}", row);
  const auto& [first_row, line] = *std::prev(lines_.upper_bound(row));
  return fmt::format("{}, line {}", source_, line + row - first_row);
}

}  // namespace mest
