#include "framework/reader/piece.hpp"

#include "framework/data/number_text.hpp"
#include "framework/numbers.hpp"

#include <fmt/format.h>

namespace mest::reader {
namespace {

// The decimal mark of the numbers that need no second look. Where semicolons separate, even 1.234
// waits for the mark to be settled.
char mark_of_bare_numbers(const Dialect& dialect) {
  constexpr char no_mark = '\x01';
  if (dialect.decimal == 0) return dialect.separator.mark == ';' ? no_mark : '.';
  return dialect.decimal == dialect.separator.mark ? no_mark : dialect.decimal;
}

class Converter {
 public:
  Converter(const Body& body, Piece& piece)
      : body_(body),
        dialect_(body.dialect),
        found_(piece.found = {}),
        cursor_(body.text, piece.begin, piece.line, dialect_.separator),
        mark_(mark_of_bare_numbers(dialect_)),
        end_(piece.end),
        first_slot_(piece.first_slot) {
    for (std::size_t j = 0; j < body.columns.size(); ++j) {
      const bool text = body.columns[j] != nullptr && dialect_.holds_text[j];
      targets_.push_back({body.columns[j], text ? &codes_[j] : nullptr});
    }
  }

  void run() {
    for (Index expected_line = 0; cursor_.offset() < end_ && found_.error.empty();) {
      if (at_line_to_skip()) {
        cursor_.skip_line();
        continue;
      }
      if (cursor_.line() != expected_line) found_.lines.emplace_back(found_.rows, cursor_.line());
      expected_line = cursor_.line() + 1;
      found_.last_rows[found_.rows % std::ssize(found_.last_rows)] = cursor_.offset();
      convert_row();
    }
    found_.stop = cursor_.offset();
    found_.stop_line = cursor_.line();
  }

 private:
  using Codes = std::unordered_map<std::string_view, double>;
  struct Target {
    double* values;
    Codes* codes;  // Null for numbers.
  };

  [[nodiscard]] bool at_line_to_skip() const {
    if (!cursor_.line_is_empty()) return at_comment(cursor_, dialect_.separator, targets_.size());
    const std::string_view line = cursor_.peek_line();
    return !body_.keep_empty_rows || line.contains("---") ||
           Cursor(line, 0, 0, dialect_.separator).next_record(targets_.size()).size() <
               targets_.size();
  }

  void convert_row() {
    const Index line = cursor_.line();
    const Index slot = first_slot_ + found_.rows;
    std::size_t cells = 0;
    for (const auto& [values, codes] : targets_) {
      if (values == nullptr) {
        cursor_.next();
      } else if (codes != nullptr) {
        values[slot] = code_of(cursor_.next(), cells, *codes);
      } else if (!cursor_.next_number(mark_, values[slot])) {
        values[slot] = number_of(cursor_.next().raw, cells, line);
      }
      ++cells;
      if (cursor_.record_ended()) break;
    }
    std::size_t width = cells;
    while (!cursor_.record_ended()) {
      ++width;
      if (!cursor_.next().raw.empty()) cells = width;
    }
    if (width == dialect_.ruled_width) cells = std::min(cells, targets_.size());
    ++found_.rows;
    if (!cursor_.fault().empty()) {
      found_.error =
          fmt::format("{}, line {}, column {}: {}", body_.source, line, cells, cursor_.fault());
    } else if (cells != targets_.size()) {
      found_.error = ragged(line, cells);
    }
  }

  double code_of(const Cell& cell, std::size_t column, Codes& codes) {
    const auto [entry, is_new] = codes.try_emplace(cell.raw, not_a_number);
    if (is_new && !is_missing(cell.raw)) {
      std::vector<Cell>& levels = found_.levels[column];
      entry->second = real(std::ssize(levels));
      levels.push_back(cell);
    }
    return entry->second;
  }

  double number_of(std::string_view cell, std::size_t column, Index line) {
    if (dialect_.decimal == 0 &&
        cell.find_first_of(mark_ == '.' ? "," : ",.") != std::string::npos && is_number(cell)) {
      found_.doubts.try_emplace(column, cell, line);
      return not_a_number;
    }
    if (const auto number = parse_number(cell, dialect_.decimal == ',' ? ',' : '.')) return *number;
    if (!is_missing_number(cell)) found_.unexpected_text.insert(column);
    return not_a_number;
  }

  [[nodiscard]] std::string ragged(Index line, std::size_t cells) const {
    const std::size_t width = targets_.size();
    const std::string problem = fmt::format(
        "{}, line {}: there {} {} cell{}, but the header on line {} has {}", body_.source, line,
        cells == 1 ? "is" : "are", cells, cells == 1 ? "" : "s", dialect_.header_line, width);
    if (cells < width) {
      return fmt::format("{}, so column `{}` has none", problem, dialect_.names[cells]);
    }
    return fmt::format(
        "{}, so column {} has no name. A cell that holds the separator needs quotes.", problem,
        cells);
  }

  const Body& body_;
  const Dialect& dialect_;
  Piece::Found& found_;
  Cursor cursor_;
  char mark_;
  std::size_t end_;
  Index first_slot_;
  std::map<std::size_t, Codes> codes_;
  std::vector<Target> targets_;
};

}  // namespace

void Piece::convert(const Body& body) { Converter(body, *this).run(); }

}  // namespace mest::reader
