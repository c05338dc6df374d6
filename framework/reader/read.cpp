// The rows are cut into pieces at line breaks, and converted side by side. That is a guess where a
// quoted cell holds a line break, so a piece that did not begin at a record is converted again.
#include <mest/read.hpp>

#include "framework/data/file_text.hpp"
#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/kernels/row_buffer.hpp"
#include "framework/numbers.hpp"
#include "framework/reader/decimal.hpp"
#include "framework/reader/encoding.hpp"
#include "framework/reader/piece.hpp"
#include "framework/reader/totals.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace mest {
namespace reader {
namespace {

constexpr std::size_t piece_bytes = 1U << 20U;

class Reader {
 public:
  Reader(std::string_view text, const std::string& source, const ReadOptions& options)
      : options_(options),
        body_{text, source, find_dialect(text, source, options), options.keep_empty_rows, {}} {
    allocate_columns(cut_pieces());
  }

  Table read() {
    convert_pieces();
    while (settle_decimal() || note_text_columns()) convert_pieces();
    Index rows = 0;
    std::map<Index, Index> lines;
    for (const Piece& piece : pieces_) {
      for (const auto& [row, line] : piece.found.lines)
        lines.emplace_hint(lines.end(), rows + row, line);
      rows += piece.found.rows;
    }
    Table table(body_.source, rows, std::move(lines));
    std::vector<Column> columns(body_.columns.size());
    // One piece leaves no gaps to close, and is not worth starting the threads for.
    with_threads(pieces_.size() > 1 ? 0 : 1, [&] {
      for_each_job(std::ssize(columns), [&](Index j) { columns[j] = join_column(j, table); });
    });
    for (Column& column : columns) {
      if (!column.name.empty()) table.add(std::move(column));
    }
    refuse_totals(table, last_records());
    return table;
  }

 private:
  [[nodiscard]] Cursor cursor_at(std::size_t offset) const {
    return {body_.text, offset, 0, body_.dialect.separator};
  }

  // Returns the most rows that there can be.
  Index cut_pieces() {
    const std::size_t width = body_.dialect.names.size();
    for (std::size_t begin = body_.dialect.body; begin < body_.text.size();) {
      Cursor cursor = cursor_at(std::min(begin + piece_bytes + (64 * width), body_.text.size()));
      cursor.skip_line();
      pieces_.push_back({.begin = begin, .end = cursor.offset()});
      begin = cursor.offset();
    }
    std::vector<Index> breaks(pieces_.size());
    for_each_job(std::ssize(pieces_), [&](Index i) {
      breaks[i] =
          count_line_breaks(body_.text.substr(pieces_[i].begin, pieces_[i].end - pieces_[i].begin));
    });
    Index line = body_.dialect.body_line;
    Index slots = 0;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      Piece& piece = pieces_[i];
      piece.line = std::exchange(line, line + breaks[i]);
      piece.first_slot = slots;
      // A row takes a line, and a byte for each cell. The last may be cut short.
      slots += std::min(breaks[i] + (i + 1 == pieces_.size() ? 1 : 0),
                        static_cast<Index>((piece.end - piece.begin) / width) + 1);
    }
    return slots;
  }

  void allocate_columns(Index slots) {
    const std::vector<bool>& wanted = body_.dialect.wanted;
    // An odd number of cache lines keeps the columns of a row in different cache sets.
    const Index stride = 8 * (((slots + 7) / 8) | 1);
    buffer_ = make_row_buffer(stride * std::count(wanted.begin(), wanted.end(), true));
    for (Index count = 0; const bool is_wanted : wanted) {
      body_.columns.push_back(is_wanted ? &buffer_[stride * count++] : nullptr);
    }
  }

  void convert_pieces() {
    std::atomic<Index> done = 0;
    for_each_job(std::ssize(pieces_), [&](Index i) {
      pieces_[i].convert(body_);
      if (options_.on_progress)
        options_.on_progress({"megabytes read", ++done, std::ssize(pieces_)});
    });
    const Piece::Found* before = nullptr;
    for (Piece& piece : pieces_) {
      if (before != nullptr && before->stop != piece.begin) {
        piece.begin = before->stop;
        piece.line = before->stop_line;
        piece.convert(body_);
      }
      if (!piece.found.error.empty()) throw InputError(piece.found.error);
      before = &piece.found;
    }
  }

  // Both of these return whether the first records were misleading.
  bool settle_decimal() {
    if (std::ranges::all_of(pieces_,
                            [](const Piece& piece) { return piece.found.doubts.empty(); })) {
      return false;
    }
    Dialect& dialect = body_.dialect;
    DecimalEvidence evidence(dialect.separator, dialect.wanted);
    for (Cursor cursor = cursor_at(dialect.body); !cursor.at_end() && !evidence.is_direct();) {
      evidence.add(cursor.next_record(most_columns));
    }
    dialect.decimal = evidence.mark();
    return dialect.decimal != 0;
  }

  bool note_text_columns() {
    bool any = false;
    for (const Piece& piece : pieces_) {
      for (const std::size_t j : piece.found.unexpected_text)
        body_.dialect.holds_text[j] = any = true;
    }
    return any;
  }

  // Closes the gaps between the pieces, and codes text by the whole column's levels.
  [[nodiscard]] Column join_column(std::size_t j, const Table& table) const {
    Column column{body_.dialect.names[j]};
    double* values = body_.columns[j];
    if (values == nullptr) {
      column.fault = fmt::format("column `{}` was not among those to be read", column.name);
      return column;
    }
    std::unordered_map<std::string, double> codes;
    double* to = values;
    for (const Piece& piece : pieces_) {
      const double* from = values + piece.first_slot;
      if (from != to) std::copy_n(from, piece.found.rows, to);
      if (const auto own = piece.found.levels.find(j); own != piece.found.levels.end()) {
        recode({to, to + piece.found.rows}, own->second, codes, column.levels);
      }
      to += piece.found.rows;
      const auto doubt = piece.found.doubts.find(j);
      if (doubt == piece.found.doubts.end() || !column.fault.empty()) continue;
      column.fault = fmt::format(
          "{}, line {}, column `{}`: \"{}\" is ambiguous: its mark could be a decimal mark or "
          "group thousands, and nothing else in the file settles it. Give --decimal , or --decimal "
          ".",
          body_.source, doubt->second.second, column.name, doubt->second.first);
    }
    column.values = {values, table.rows()};
    column.owner = buffer_;
    const auto garbled = std::ranges::find_if_not(column.levels, is_utf8);
    if (garbled != column.levels.end()) {
      const Index row = std::find(values, to, real(garbled - column.levels.begin())) - values;
      column.fault = fmt::format("{}, column `{}`: {}", table.place(row), column.name, not_utf8);
    }
    return column;
  }

  static void recode(std::span<double> values, const std::vector<Cell>& own,
                     std::unordered_map<std::string, double>& codes,
                     std::vector<std::string>& levels) {
    std::vector<double> shared;
    for (const Cell& cell : own) {
      const auto [entry, is_new] = codes.try_emplace(cell.text(), real(std::ssize(levels)));
      if (is_new) levels.push_back(entry->first);
      shared.push_back(entry->second);
    }
    for (double& value : values) {
      if (!std::isnan(value)) value = shared[static_cast<std::size_t>(value)];
    }
  }

  // In order, and of the last piece alone.
  [[nodiscard]] std::vector<std::vector<Cell>> last_records() const {
    std::vector<std::vector<Cell>> records;
    if (pieces_.empty()) return records;
    const Piece::Found& found = pieces_.back().found;
    const Index kept = std::ssize(found.last_rows);
    for (Index row = std::max<Index>(found.rows - kept, 0); row < found.rows; ++row) {
      records.push_back(cursor_at(found.last_rows[row % kept]).next_record(most_columns));
    }
    return records;
  }

  const ReadOptions& options_;
  Body body_;
  std::vector<Piece> pieces_;
  std::shared_ptr<double[]> buffer_;
};

}  // namespace
}  // namespace reader

Table parse_csv(std::string_view bytes, const std::string& source, const ReadOptions& options) {
  std::string decoded;
  std::string_view text = reader::as_utf8(bytes, options.encoding, source, decoded);
  if (text.substr(0, 1024).contains('\0')) {
    fail("{} is not text in UTF-8. Save a workbook as CSV, or name the encoding with --encoding.",
         source);
  }
  text = text.substr(0, text.find_last_not_of("\r\n\x1A") + 1);  // DOS ends a file with Ctrl-Z.
  Table table;
  with_threads(options.threads, [&] { table = reader::Reader(text, source, options).read(); });
  return table;
}

Table read_csv(const std::filesystem::path& path, const ReadOptions& options) {
  const FileText file(path);
  return parse_csv(file.text(), file.name(), options);
}

}  // namespace mest
