#include "framework/data/csv_cells.hpp"

#include "framework/fail.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>

namespace mest {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view blank = " \t\r\n";

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::string_view trim_start(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blank), text.size()));
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != none && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

}  // namespace

Records find_records(std::string_view text, const std::string& source) {
  // Old Macs, and Excel for them, end lines with a carriage return alone.
  const char newline = text.find('\n') == none ? '\r' : '\n';
  Records records;
  Index line = 1;
  std::size_t quote = text.find('"');
  for (std::size_t start = 0; start < text.size(); ++line) {
    const Index first_line = line;
    std::size_t end = std::min(text.find(newline, start), text.size());
    for (; quote < end; quote = text.find('"', quote + 1)) {
      // A quote inside a cell, as in 5" nails, is only a character.
      const std::string_view before = trim_end(text.substr(start, quote - start));
      if (!before.empty() && before.back() != ',') continue;
      const std::size_t closing = closing_quote(text, quote);
      if (closing == none) fail("{}, line {}: a quote is never closed", source, line);
      if (closing > end) end = std::min(text.find(newline, closing), text.size());
      const std::string_view after = trim_start(text.substr(closing + 1, end - closing - 1));
      if (!after.empty() && after[0] != ',') {
        fail("{}, line {}: a quoted cell goes on after its closing quote", source, line);
      }
      line += std::count(&text[quote], &text[closing], newline);
      quote = closing;
    }
    if (!trim_start(text.substr(start, end - start)).empty()) {
      records.starts.push_back(start);
      records.lines.push_back(first_line);
    }
    start = end + 1;
  }
  records.starts.push_back(text.size());
  return records;
}

Cells::Cells(std::string_view record) : rest_(trim_end(record)) {}

std::string_view Cells::next() {
  rest_ = trim_start(rest_);
  quoted_ = rest_.starts_with('"');
  const std::size_t closing = quoted_ ? closing_quote(rest_, 0) : 0;
  const std::size_t comma = rest_.find(',', closing);
  const std::string_view cell = quoted_ ? rest_.substr(1, closing - 1) : rest_.substr(0, comma);
  done_ = comma == none;
  rest_.remove_prefix(done_ ? rest_.size() : comma + 1);
  return trim_start(trim_end(cell));
}

std::string Cells::next_text() {
  const std::string_view cell = next();
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += quoted_ && cell[i] == '"' ? 2 : 1) text += cell[i];
  return text;
}

bool Cells::next_number(double& value) {
  const char* end = rest_.data() + rest_.size();
  const auto [stop, error] = fast_float::from_chars(rest_.data(), end, value);
  if (error != std::errc() || (stop != end && *stop != ',')) return false;
  done_ = stop == end;
  rest_ = {done_ ? end : stop + 1, end};
  return true;
}

}  // namespace mest
