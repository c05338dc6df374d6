#include "framework/reader/totals.hpp"

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace mest::reader {
namespace {

enum class Summary : std::uint8_t { none, sum, mean };

Summary labelled_as(std::span<const Cell> cells) {
  constexpr std::array<std::string_view, 9> sums{
      "grand total", "sum", "summe", "somme", "suma", "all", "overall", "ergebnis", "totaal"};
  for (const Cell& cell : cells) {
    std::string text(cell.raw.substr(0, 12));
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (text.ends_with(':')) text.pop_back();
    if (text == "mean" || text == "average") return Summary::mean;
    if (text.starts_with("total") || text.starts_with("gesamt") ||
        std::ranges::contains(sums, text)) {
      return Summary::sum;
    }
  }
  return Summary::none;
}

// How far a cell is from the sum or the mean of those above it, as a share of that.
double mismatch(const double* values, Index row, Summary summary) {
  double sum = 0;
  Index count = 0;
  for (Index i = 0; i < row; ++i) {
    if (std::isnan(values[i])) continue;
    sum += values[i];
    ++count;
  }
  return std::abs((values[row] / (summary == Summary::mean ? sum / real(count) : sum)) - 1);
}

// A column in which the row sums up those above, if it is such a row. A label allows for rounded
// cells. Without one, every number must agree, and a short table could do that by chance.
const Column* summed_column(const Table& table, Index row, std::span<const Cell> cells) {
  const Summary label = labelled_as(cells);
  const Index least_rows = std::ranges::all_of(cells, is_number, &Cell::raw) ? 8 : 4;
  if (row < (label == Summary::none ? least_rows : 2)) return nullptr;
  int agreeing = 0;
  const Column* last = nullptr;
  for (const Column& column : table.columns()) {
    if (column.is_text() || !column.fault.empty() || std::isnan(column.values[row])) continue;
    const double error = mismatch(column.values.data, row, label);
    if (label != Summary::none && error < 0.02) return &column;
    if (label == Summary::none && !(error < 1e-6)) return nullptr;
    // In a series that doubles, every row is about the sum of those above.
    if (label == Summary::none && mismatch(column.values.data, row - 1, label) < 1e-5)
      return nullptr;
    ++agreeing;
    last = &column;
  }
  return label == Summary::none && agreeing > 1 ? last : nullptr;
}

}  // namespace

void refuse_totals(const Table& table, std::span<const std::vector<Cell>> last_records) {
  // Notes may follow it, and a row of means may follow one of sums.
  Index row = table.rows();
  for (const std::vector<Cell>& cells : last_records | std::views::reverse) {
    --row;
    if (std::ranges::none_of(cells, is_number, &Cell::raw)) continue;
    if (const Column* column = summed_column(table, row, cells)) {
      fail("{}: this row holds totals, as in column `{}`, and is no observation. Delete it.",
           table.place(row), column->name);
    }
    if (labelled_as(cells) == Summary::none) return;
  }
}

}  // namespace mest::reader
