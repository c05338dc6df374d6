#include "framework/reader/cursor.hpp"

#include "framework/data/number_text.hpp"

#include <algorithm>

namespace mest::reader {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_break(char c) { return c == '\n' || c == '\r'; }

}  // namespace

std::string Cell::text() const {
  std::string plain;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const bool doubled = quoted && raw[i] == '"';
    if (raw.substr(i).starts_with("\r\n")) continue;
    plain += raw[i] == '\r' ? '\n' : raw[i];
    if (doubled) ++i;
  }
  return plain;
}

Cursor::Cursor(std::string_view text, std::size_t at, Index line, Separator separator)
    : begin_(text.data()),
      at_(begin_ + at),
      end_(begin_ + text.size()),
      line_(line),
      separator_(separator) {}

const char* Cursor::past_blanks(const char* from) const {
  while (from != end_ && is_blank(*from)) ++from;
  return from;
}

const char* Cursor::bare_cell_end(const char* from) const {
  if (!separator_.aligned()) {
    return std::find_if(from, end_,
                        [mark = separator_.mark](char c) { return c == mark || is_break(c); });
  }
  for (; from != end_ && !is_break(*from); ++from) {
    const bool lone_space = *from == ' ' && from + 1 != end_ && !is_blank(from[1]);
    if (is_blank(*from) && !(separator_.wide && lone_space)) break;
  }
  return from;
}

bool Cursor::end_cell(const char* stop) {
  const char* next = past_blanks(stop);
  if (next == end_ || is_break(*next)) {
    at_ = next;
    skip_line();
    return true;
  }
  if (separator_.aligned() ? bare_cell_end(stop) != stop : *next != separator_.mark) return false;
  at_ = separator_.aligned() ? next : next + 1;
  record_ended_ = false;
  return true;
}

bool Cursor::take_quoted(const char* opening, Cell& cell) {
  const std::string_view rest(opening + 1, end_);
  std::size_t closing = rest.find('"');
  while (closing != none && rest.substr(closing).starts_with("\"\"")) {
    closing = rest.find('"', closing + 2);
  }
  const std::string_view inside = rest.substr(0, closing);
  const Index breaks = std::ranges::any_of(inside, is_break) ? count_line_breaks(inside) : 0;
  if (closing != none && end_cell(&rest[closing] + 1)) {
    line_ += breaks;
    cell = {trimmed(inside), true};
    return true;
  }
  // Within one line, as in "Big" Jim, the quotes are only characters.
  if (closing != none && breaks == 0) return false;
  fault_ =
      closing == none ? "a quote is never closed" : "a quote is not closed where its cell ends";
  at_ = end_;
  record_ended_ = true;
  return true;
}

Cell Cursor::next() {
  const char* first = past_blanks(at_);
  Cell cell;
  if (first != end_ && *first == '"' && take_quoted(first, cell)) return cell;
  const char* stop = bare_cell_end(first);
  end_cell(stop);
  return {trimmed({first, stop})};
}

std::vector<Cell> Cursor::next_record(std::size_t most) {
  std::vector<Cell> cells{next()};
  while (!record_ended_ && cells.size() <= most) cells.push_back(next());
  return cells;
}

std::string_view Cursor::peek_line() const { return {at_, std::find_if(at_, end_, is_break)}; }

bool Cursor::line_is_empty() const {
  const char* first = std::find_if(at_, end_, [&](char c) {
    return c != separator_.mark && !is_blank(c) && c != '"' && c != '-' && c != '=' && c != '+' &&
           c != ':';
  });
  return first == end_ || is_break(*first);
}

void Cursor::skip_line() {
  at_ = std::find_if(at_, end_, is_break);
  const bool pair = end_ - at_ >= 2 && at_[0] == '\r' && at_[1] == '\n';
  if (at_ != end_) at_ += pair ? 2 : 1;
  ++line_;
  record_ended_ = true;
}

Index count_line_breaks(std::string_view text) {
  Index count = 0;
  for (std::size_t at = text.find('\n'); at != none; at = text.find('\n', at + 1)) ++count;
  for (std::size_t at = text.find('\r'); at != none; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n")) ++count;
  }
  return count;
}

}  // namespace mest::reader
