// A run of lines that one thread converts, straight into the table's columns.
#pragma once

#include "framework/reader/dialect.hpp"

#include <array>
#include <map>
#include <set>
#include <unordered_map>

namespace mest::reader {

/// What all the pieces share.
struct Body {
  std::string_view text;
  const std::string& source;
  Dialect dialect;
  bool keep_empty_rows;
  /// Null for a column that is not converted.
  std::vector<double*> columns;
};

struct Piece {
  /// It holds the records that begin from `begin` up to `end`, and writes them from `first_slot`.
  std::size_t begin = 0;
  std::size_t end = 0;
  Index line = 0;
  Index first_slot = 0;

  struct Found {
    /// Past `end`, if a quoted cell runs on there.
    std::size_t stop = 0;
    Index stop_line = 0;
    Index rows = 0;
    std::array<std::size_t, 8> last_rows{};  ///< Where they begin, in a ring.
    /// As Table takes them, by the piece's own rows.
    std::vector<std::pair<Index, Index>> lines;
    std::string error;
    /// These are by column. Text is coded by the piece's own levels.
    std::map<std::size_t, std::vector<Cell>> levels;
    std::set<std::size_t> unexpected_text;
    /// The first cell, and its line, that needs the decimal mark while that is not settled.
    std::map<std::size_t, std::pair<std::string_view, Index>> doubts;
  } found = {};

  void convert(const Body& body);
};

}  // namespace mest::reader
