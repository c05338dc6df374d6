// How a file is laid out, judged from its first records.
#pragma once

#include <mest/read.hpp>

#include "framework/reader/cursor.hpp"

namespace mest::reader {

inline constexpr std::size_t most_columns = 100'000;

struct Dialect {
  Separator separator;
  /// 0 until something settles it.
  char decimal = 0;
  /// One for each cell that a row must have. Row labels and stray notes have no name.
  std::vector<std::string> names;
  /// A row of just this many cells may have notes past the names, where the header has empty cells.
  std::size_t ruled_width = 0;
  /// Whether each column is to be converted.
  std::vector<bool> wanted;
  /// Whether each column is known to hold text.
  std::vector<bool> holds_text;
  Index header_line = 0;
  /// Where the rows begin.
  std::size_t body = 0;
  Index body_line = 0;
};

/// Throws InputError.
Dialect find_dialect(std::string_view text, const std::string& source, const ReadOptions& options);

/// Whether the cursor is at a line that begins with # and is no row. A row has `width` cells or,
/// if that is 0, an unknown number.
bool at_comment(const Cursor& cursor, Separator separator, std::size_t width);

}  // namespace mest::reader
