#include "framework/reader/decimal.hpp"

#include "framework/data/number_text.hpp"

#include <algorithm>

namespace mest::reader {
namespace {

// The decimal mark that this cell can only have been written with, or 0.
char decimal_shown_by(std::string_view cell, Separator separator) {
  if (std::ranges::none_of(cell, [](char c) { return c == '.' || c == ','; })) return 0;
  const bool with_point = parse_number(cell, '.').has_value();
  if (with_point == parse_number(cell, ',').has_value()) return 0;
  if (with_point) return '.';
  // Among other separators, 192.168.100.200 is likelier an address than a number.
  return separator.mark == ';' || cell.contains(',') ? ',' : 0;
}

// A day such as 01.02, or a code such as 1.1 or 1,2 with the mark that the separator speaks
// against.
bool may_be_label(std::string_view cell, char shown, Separator separator) {
  const std::size_t mark = cell.find(shown);
  if (cell.starts_with('0')) return mark > 1;
  const bool unusual = separator.mark == (shown == '.' ? ';' : ',');
  return unusual && !cell.starts_with('-') && cell.size() - mark <= 3;
}

}  // namespace

void DecimalEvidence::add(std::span<const Cell> row) {
  for (std::size_t j = 0; j < std::min(row.size(), wanted_.size()); ++j) {
    const char shown = decimal_shown_by(row[j].raw, separator_);
    if (shown == 0 || (!wanted_[j] && may_be_label(row[j].raw, shown, separator_))) continue;
    Counts& counts = wanted_[j] ? direct_ : hearsay_;
    ++(shown == '.' ? counts.points : counts.commas);
  }
}

char DecimalEvidence::mark() const {
  if (is_direct()) return direct_.commas > direct_.points ? ',' : '.';
  if ((hearsay_.points > 0) == (hearsay_.commas > 0)) return 0;
  return hearsay_.commas > 0 ? ',' : '.';
}

}  // namespace mest::reader
