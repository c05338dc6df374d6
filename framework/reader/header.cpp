#include "framework/reader/header.hpp"

#include "framework/data/number_text.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace mest::reader {
namespace {

Index count_numbers(const Record& record) {
  return std::ranges::count_if(record.cells, is_number, &Cell::raw);
}

Index count_filled(const Record& record) {
  return std::ranges::count_if(record.cells, [](const Cell& cell) { return !cell.raw.empty(); });
}

// What the rows are like, from the later records, which are surely rows.
class Rows {
 public:
  explicit Rows(std::span<const Record> records) {
    for (const Record& record : records) {
      if (!record.comment && count_numbers(record) > 0) typical_.push_back(&record);
    }
    for (const Record& record : typical_.empty() ? records : records.first(0)) {
      if (!record.comment || &record == &records.back()) typical_.push_back(&record);
    }
    all_ = typical_;
    typical_.erase(typical_.begin(), typical_.begin() + (std::ssize(typical_) / 2));
    const auto all = real(std::ssize(typical_));
    std::map<std::size_t, Index> widths;
    for (const Record* row : typical_) ++widths[row->cells.size()];
    width_ = std::ranges::max_element(widths, {}, [](auto entry) { return entry.second; })->first;
    std::erase_if(typical_, [&](const Record* row) { return row->cells.size() != width_; });
    for (std::size_t j = 0; j < width_; ++j) {
      Index numbers = 0;
      Index present = 0;
      for (const Record* row : typical_) {
        numbers += is_number(row->cells[j].raw) ? 1 : 0;
        present += is_missing_number(row->cells[j].raw) ? 0 : 1;
        if (!row->cells[j].raw.empty()) filled_.insert(j);
      }
      if (2 * numbers > present) numeric_.push_back(j);
      numbers_in_a_row_ += real(numbers) / all;
    }
  }

  [[nodiscard]] bool has_numbers() const { return !numeric_.empty(); }
  [[nodiscard]] double numbers_in_a_row() const { return numbers_in_a_row_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t least_width() const {
    return filled_.empty() ? 0 : *filled_.rbegin() + 1;
  }

  [[nodiscard]] bool could_include(const Record& record) const {
    if (record.comment || record.cells.size() < least_width()) return false;
    bool any = false;
    for (const std::size_t j : numeric_) {
      const std::string_view cell = record.cells[j].raw;
      if (!is_number(cell) && !is_missing_number(cell)) return false;
      any |= !cell.empty();
    }
    return any;
  }

  // The names that a record would give the columns.
  [[nodiscard]] std::vector<std::string> names_from(const Record& record,
                                                    Separator separator) const {
    std::vector<std::string> names;
    names.reserve(record.cells.size());
    for (const Cell& cell : record.cells) names.push_back(cell.text());
    if (record.comment) {
      names[0] = trimmed(std::string_view(names[0]).substr(1));
      if (names[0].empty() && names.size() > width_) names.erase(names.begin());
    }
    if (names.size() + 1 == width_ && filled_.contains(names.size()) && has_labels(separator)) {
      names.emplace(names.begin());
    }
    while (!names.empty() && names.back().empty()) names.pop_back();
    return names;
  }

  // The share of the columns that have names. The first, which may be row labels, needs none.
  [[nodiscard]] double share_named(const std::vector<std::string>& names) const {
    if (names.empty() || names.size() > width_ || filled_.empty()) return 0;
    const auto named = std::ranges::count_if(filled_, [&](std::size_t j) {
      return j < names.size() && (!names[j].empty() || j == *filled_.begin());
    });
    return real(named) / real(std::ssize(filled_));
  }

 private:
  // R writes row labels with no cell for them in the header. But a bare decimal comma in a
  // comma-separated file also makes one cell too many, and so does a lone column of 1 000 and 2
  // 500.
  [[nodiscard]] bool has_labels(Separator separator) const {
    const auto is_count = [](const Cell& cell) {
      return cell.raw.find_first_not_of("0123456789") == std::string_view::npos;
    };
    const auto is_one_number = [](const Record* row) {
      return is_number(std::string(row->cells[0].raw).append(" ").append(row->cells[1].raw));
    };
    const bool grouped =
        separator.aligned() && width_ == 2 && std::ranges::all_of(typical_, is_one_number);
    std::set<std::string_view> seen;
    return std::ranges::all_of(all_, [&](const Record* row) {
      const Cell& cell = row->cells.front();
      return row->cells.size() != width_ ||
             (seen.insert(cell.raw).second &&
              (cell.quoted || !is_number(cell.raw) ||
               (is_count(cell) && separator.mark != ',' && !grouped)));
    });
  }

  std::vector<const Record*> all_;
  std::vector<const Record*> typical_;
  std::size_t width_ = 0;
  std::set<std::size_t> filled_;
  std::vector<std::size_t> numeric_;
  double numbers_in_a_row_ = 0;
};

}  // namespace

Header find_header(std::span<const Record> records, Separator separator,
                   std::span<const std::string> expected) {
  const Rows rows(records);
  const std::set<std::string_view> wanted(expected.begin(), expected.end());
  const auto first_row = static_cast<std::size_t>(
      std::ranges::find_if(records, [&](const Record& r) { return rows.could_include(r); }) -
      records.begin());

  Header header{.names = {}, .numbers_in_a_row = rows.numbers_in_a_row()};
  std::tuple<double, Index, bool> best{0.5, 0, true};
  bool gap = false;
  for (std::size_t i = 0; i < first_row; ++i) {
    const std::vector<std::string> names = rows.names_from(records[i], separator);
    const std::tuple merit{
        rows.share_named(names),
        std::ranges::count_if(names, [&](const auto& name) { return wanted.contains(name); }),
        !records[i].comment};
    // Of two lines alike, the second is units or a bad row, unless the first can be a title.
    gap |= records[i].follows_gap;
    const bool after_title = header.fits_rows && rows.has_numbers() &&
                             count_numbers(records[i]) == 0 && (gap || separator.aligned());
    if (std::get<0>(merit) <= 0.5 || merit < best || (merit == best && !after_title)) continue;
    best = merit;
    header.record = i;
    header.fits_rows = true;
    gap = false;
  }
  if (!header.fits_rows) {
    // Either the header disagrees with the rows, or its names are numbers, such as years.
    header.record = std::min(first_row, records.size() - 1);
    for (std::size_t i = header.record; i-- > 0;) {
      if (!records[i].comment && count_filled(records[i]) > 1) header.record = i;
    }
  }
  header.names = rows.names_from(records[header.record], separator);
  if (header.names.size() == 1 && header.names[0].find_first_of(",;\t|") != std::string::npos) {
    header.fits_rows &= records[header.record].cells[0].quoted;
  }
  // Unnamed columns at the right are notes only if the header leaves room for them.
  const std::size_t room = std::min(records[header.record].cells.size(), rows.least_width());
  if (!records[header.record].comment) header.names.resize(std::max(header.names.size(), room));
  if (records[header.record].cells.size() == rows.width()) header.ruled_width = rows.width();
  return header;
}

}  // namespace mest::reader
