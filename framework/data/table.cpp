#include <mest/table.hpp>

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest {

Table::Table(std::string source, std::vector<Index> lines)
    : source_(std::move(source)), lines_(std::move(lines)) {}

void Table::add(Column column) {
  if (find(column.name) != nullptr) fail("there are two columns named `{}`", column.name);
  if ((!columns_.empty() || !lines_.empty()) && std::ssize(column.values) != rows()) {
    fail("column `{}` has {} rows, but the table has {}", column.name, column.values.size(),
         rows());
  }
  columns_.push_back(std::move(column));
}

void Table::add(std::string name, std::vector<double> values) {
  add(Column{std::move(name), std::move(values), {}});
}

Index Table::rows() const {
  return columns_.empty() ? std::ssize(lines_) : std::ssize(columns_.front().values);
}

const Column* Table::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? nullptr : &*found;
}

const Column& Table::column(std::string_view name) const {
  if (const Column* found = find(name)) return *found;
  constexpr std::size_t most_listed = 20;
  std::vector<std::string_view> names;
  for (const Column& known : columns_) {
    if (names.size() <= most_listed)
      names.push_back(names.size() < most_listed ? std::string_view(known.name) : "...");
  }
  fail("{} has no column `{}`. Its columns are: {}", source_.empty() ? "the table" : source_, name,
       fmt::join(names, ", "));
}

const std::vector<double>& Table::numbers(std::string_view name) const {
  const Column& found = column(name);
  for (Index row = 0; row < rows() && found.is_text(); ++row) {
    if (std::isnan(found.values[row])) continue;
    const std::string& cell = found.levels.at(static_cast<std::size_t>(found.values[row]));
    if (!parse_number(cell))
      fail("{}, column `{}`: \"{}\" is not a number", place(row), name, cell);
  }
  if (found.is_text()) fail("column `{}` holds text, not numbers", name);
  return found.values;
}

std::string Table::place(Index row) const {
  if (lines_.empty()) return fmt::format("row {}", row);
  return fmt::format("{}, line {}", source_, lines_[row]);
}

}  // namespace mest
