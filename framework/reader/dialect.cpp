#include "framework/reader/dialect.hpp"

#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/reader/decimal.hpp"
#include "framework/reader/encoding.hpp"
#include "framework/reader/header.hpp"

#include <algorithm>
#include <set>

namespace mest::reader {
namespace {

constexpr std::size_t sampled_records = 120;
constexpr std::size_t sampled_cells = 20'000;
constexpr std::size_t least_records = 12;

struct Reading {
  Separator separator;
  std::vector<Record> records;
  Header header;
};

std::vector<Separator> separators_to_try(const std::string& asked) {
  const Separator aligned{' '};
  const Separator widely{' ', true};
  if (asked.empty()) return {{'\t'}, {';'}, {'|'}, {','}, aligned, widely};
  if (asked == "space" || asked == " ") return {aligned, widely};
  if (asked == "tab" || asked == "\\t") return {{'\t'}};
  if (asked.size() > 1 || std::isalnum(static_cast<unsigned char>(asked[0])) != 0 ||
      asked.find_first_of("\"\r\n.+-") != std::string::npos) {
    fail("the separator is `{}` but must be a character such as `;`, or tab, or space", asked);
  }
  return {{asked[0]}};
}

// Empty lines are left out, and so is each comment that another follows.
std::vector<Record> sample(Cursor cursor, Separator separator, const std::string& source) {
  std::vector<Record> records;
  std::size_t cells = 0;
  for (bool gap = false; !cursor.at_end() && records.size() < sampled_records &&
                         (cells < sampled_cells || records.size() < least_records);) {
    Record record{.cells = {}, .line = cursor.line(), .follows_gap = gap};
    gap = cursor.line_is_empty();
    record.comment = at_comment(cursor, separator, 0);
    if (gap || record.comment) {
      record.cells = Cursor(cursor.peek_line(), 0, 0, separator).next_record(most_columns);
      cursor.skip_line();
    } else {
      record.cells = cursor.next_record(most_columns);
    }
    if (gap) continue;
    if (record.cells.size() > most_columns) {
      fail("{}, line {}: there are more than {} columns, which is the limit", source, record.line,
           most_columns);
    }
    record.end = cursor.offset();
    record.end_line = cursor.line();
    if (record.comment && !records.empty() && records.back().comment) records.pop_back();
    cells += record.comment ? 0 : record.cells.size();
    records.push_back(std::move(record));
  }
  return records;
}

Reading best_reading(std::string_view text, const std::string& source, const ReadOptions& options) {
  // Excel reads, and some programs write, a first line that names the separator.
  const std::string_view first_line = Cursor(text, 0, 1, {}).peek_line();
  const bool declared = first_line.size() == 5 && first_line.starts_with("sep=");
  const std::string asked =
      declared && options.separator.empty() ? std::string(first_line.substr(4)) : options.separator;
  const std::vector<std::string> expected = options.columns.value_or(std::vector<std::string>());
  const auto merit = [](const Reading& reading) {
    const Header& header = reading.header;
    // Without numbers, blanks are likelier to be within a cell than between two.
    return std::tuple(header.fits_rows, header.numbers_in_a_row,
                      header.names.size() > 1 && !reading.separator.aligned());
  };
  std::optional<Reading> best;
  for (const Separator separator : separators_to_try(asked)) {
    Cursor cursor(text, 0, 1, separator);
    if (declared) cursor.skip_line();
    Reading reading{separator, sample(cursor, separator, source), {}};
    if (reading.records.empty()) continue;
    reading.header = find_header(reading.records, separator, expected);
    if (!best || merit(reading) > merit(*best)) best = std::move(reading);
  }
  if (!best || best->header.names.empty()) fail("{} is empty", source);
  return *std::move(best);
}

void check_names(const Reading& reading, const std::string& source) {
  const std::vector<std::string>& names = reading.header.names;
  const Index line = reading.records[reading.header.record].line;
  const auto is_measurement = [](const std::string& name) {
    return is_number(name) && name.find_first_of(".,-") != std::string::npos;
  };
  std::set<std::string_view> seen;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (!is_utf8(names[j])) fail("{}, line {}, column {}: {}", source, line, j + 1, not_utf8);
    const bool repeated = !names[j].empty() && !seen.insert(names[j]).second;
    if ((repeated || is_measurement(names[j])) && std::ranges::all_of(names, is_number)) {
      fail("{}, line {}: these are numbers, but the first line must name the columns", source,
           line);
    }
    if (repeated) {
      fail("{}, line {}, column {}: there are two columns named `{}`", source, line, j + 1,
           names[j]);
    }
  }
}

std::vector<bool> wanted_among(const std::vector<std::string>& names, const ReadOptions& options) {
  const std::vector<std::string>& asked = options.columns ? *options.columns : names;
  std::set<std::string_view> known(asked.begin(), asked.end());
  known.erase("");
  for (const std::string& name : options.skipped) known.erase(name);
  std::vector<bool> wanted;
  wanted.reserve(names.size());
  for (const std::string& name : names) wanted.push_back(known.contains(name));
  return wanted;
}

char decimal_of(std::span<const Record> rows, const Dialect& dialect, const std::string& asked) {
  if (asked == "." || asked == ",") return asked[0];
  if (!asked.empty()) fail("the decimal mark is `{}` but must be `.` or `,`", asked);
  DecimalEvidence evidence(dialect.separator, dialect.wanted);
  for (const Record& row : rows) evidence.add(row.cells);
  return evidence.is_direct() ? evidence.mark() : '\0';
}

}  // namespace

bool at_comment(const Cursor& cursor, Separator separator, std::size_t width) {
  if (!cursor.starts_with('#')) return false;
  const std::string_view line = cursor.peek_line();
  const std::vector<Cell> cells = Cursor(line, 0, 0, separator).next_record(most_columns);
  if (is_missing_number(cells[0].raw)) return false;
  return std::ranges::none_of(cells, is_number, &Cell::raw) ||
         ((line.starts_with("# ") || line.starts_with("##")) && cells.size() != width);
}

Dialect find_dialect(std::string_view text, const std::string& source, const ReadOptions& options) {
  Reading reading = best_reading(text, source, options);
  check_names(reading, source);
  const Record header = reading.records[reading.header.record];
  std::vector<Record>& rows = reading.records;
  std::erase_if(rows, [&](const Record& row) { return row.comment || row.line <= header.line; });

  Dialect dialect{.separator = reading.separator,
                  .names = reading.header.names,
                  .ruled_width = reading.header.ruled_width,
                  .wanted = wanted_among(reading.header.names, options),
                  .holds_text = {},
                  .header_line = header.line,
                  .body = header.end,
                  .body_line = header.end_line};
  dialect.decimal = decimal_of(rows, dialect, options.decimal);
  dialect.holds_text.resize(dialect.names.size());
  for (const Record& row : rows) {
    for (std::size_t j = 0; j < std::min(row.cells.size(), dialect.names.size()); ++j) {
      const std::string_view cell = row.cells[j].raw;
      if (!is_number(cell) && !is_missing_number(cell)) dialect.holds_text[j] = true;
    }
  }
  return dialect;
}

}  // namespace mest::reader
