// Named columns of numbers or text, from a CSV file or built in memory:
//
//     mest::Table table;
//     table.add("x", {1.0, 2.0, 3.0});
#pragma once

#include <mest/views.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mest {

struct Column {
  std::string name;
  /// NaN is a missing value. A text column holds indices into `levels` here.
  std::vector<double> values;
  /// The distinct cells of a column that holds any text, in order of appearance.
  std::vector<std::string> levels;

  [[nodiscard]] bool is_text() const { return !levels.empty(); }
};

class Table {
 public:
  Table() = default;
  /// A table whose row i came from line `lines[i]` of `source`, for error messages.
  Table(std::string source, std::vector<Index> lines);

  /// Throws InputError if the name is taken or the length differs from the other columns'.
  void add(Column column);
  void add(std::string name, std::vector<double> values);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;
  /// Throws InputError if there is none.
  [[nodiscard]] const Column& column(std::string_view name) const;
  /// As column(), and throws InputError, naming a cell, if it holds text.
  [[nodiscard]] const std::vector<double>& numbers(std::string_view name) const;
  /// "data.csv, line 7" or, for a table built in memory, "row 5" (counted from 0).
  [[nodiscard]] std::string place(Index row) const;

 private:
  std::vector<Column> columns_;
  std::string source_;
  std::vector<Index> lines_;
};

/// Reads comma-separated UTF-8 with a header line. `NA` and empty cells are missing values.
/// The path "-" is standard input. Throws InputError, naming the line and the cause.
Table read_csv(const std::filesystem::path& path, int threads = 0);
Table parse_csv(std::string_view text, const std::string& source = "text");

}  // namespace mest
