// Tells a header from the titles and comments above it and the rows below.
#pragma once

#include "framework/reader/cursor.hpp"

#include <span>

namespace mest::reader {

struct Record {
  std::vector<Cell> cells;
  Index line = 0;
  bool comment = false;
  bool follows_gap = false;
  /// Where the next begins.
  std::size_t end = 0;
  Index end_line = 0;
};

struct Header {
  std::size_t record = 0;
  std::vector<std::string> names;
  std::size_t ruled_width = 0;  ///< As Dialect has it.
  /// How well this reading explains the records, for choosing between separators.
  bool fits_rows = false;
  double numbers_in_a_row = 0;
};

/// There is at least one record. The `expected` names only decide between lines that look alike.
Header find_header(std::span<const Record> records, Separator separator,
                   std::span<const std::string> expected);

}  // namespace mest::reader
