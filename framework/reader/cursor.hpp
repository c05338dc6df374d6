// Splits text into records and cells, as RFC 4180 has them, with any separator and line ending.
#pragma once

#include <mest/views.hpp>

#include <fast_float/fast_float.h>

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mest::reader {

struct Separator {
  /// A space stands for any run of blanks, as between aligned columns.
  char mark = ',';
  /// Then a single space is part of a cell.
  bool wide = false;

  [[nodiscard]] bool aligned() const { return mark == ' '; }
};

struct Cell {
  /// Without its outer quotes and the blanks round it. Inner quotes are still doubled.
  std::string_view raw;
  bool quoted = false;

  [[nodiscard]] std::string text() const;
};

class Cursor {
 public:
  /// `at` is the start of a record on this line.
  Cursor(std::string_view text, std::size_t at, Index line, Separator separator);

  [[nodiscard]] std::size_t offset() const { return at_ - begin_; }
  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }
  /// Whether the last cell that was taken ended its record.
  [[nodiscard]] bool record_ended() const { return record_ended_; }
  /// Set by a quote that is never closed, or that is followed by more of its cell.
  [[nodiscard]] std::string_view fault() const { return fault_; }

  Cell next();
  /// Takes the next cell if it is a bare number, as nearly all are.
  bool next_number(char decimal, double& value) {
    const char* first = at_;
    while (first != end_ && *first == ' ') ++first;
    if (first == end_) return false;
    // Signs come at random, and fast_float would branch on each.
    const auto negative = static_cast<std::uint64_t>(*first == '-');
    first += negative;
    if (first == end_ || *first == '-') return false;
    double magnitude = 0;
    const auto [stop, error] = fast_float::from_chars_advanced(
        first, end_, magnitude,
        fast_float::parse_options(fast_float::chars_format::general, decimal));
    if (error != std::errc()) return false;
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | (negative << 63U));
    if (stop != end_ && *stop == separator_.mark && !separator_.aligned()) {
      at_ = stop + 1;
      record_ended_ = false;
      return true;
    }
    return end_cell(stop);
  }
  /// The cells of the next record, but no more than one past `most`.
  std::vector<Cell> next_record(std::size_t most);

  /// The rest of this line, which has not been taken.
  [[nodiscard]] std::string_view peek_line() const;
  [[nodiscard]] bool starts_with(char c) const { return at_ != end_ && *at_ == c; }
  /// Whether this line has only blanks, separators, quotes, or dashes that rule it off.
  [[nodiscard]] bool line_is_empty() const;
  void skip_line();

 private:
  [[nodiscard]] bool is_blank(char c) const {
    return c == ' ' || (c == '\t' && separator_.mark != '\t');
  }
  [[nodiscard]] const char* past_blanks(const char* from) const;
  [[nodiscard]] const char* bare_cell_end(const char* from) const;
  /// Moves past the separator or line break that follows `stop`. False if there is none.
  bool end_cell(const char* stop);
  bool take_quoted(const char* opening, Cell& cell);

  const char* begin_;
  const char* at_;
  const char* end_;
  Index line_;
  Separator separator_;
  bool record_ended_ = true;
  std::string_view fault_;
};

/// Each of \n, \r\n and \r counts once.
Index count_line_breaks(std::string_view text);

}  // namespace mest::reader
