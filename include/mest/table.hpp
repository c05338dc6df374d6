// Named columns of numbers or text, from a file (see read.hpp) or built in memory:
//
//     mest::Table table;
//     table.add("x", {1.0, 2.0, 3.0});
//     table.add_text("group", {"a", "b", "a"});
//     table.add({.name = "y", .values = my_vector});  // Read in place: keep it alive.
#pragma once

#include <mest/views.hpp>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mest {

/// A view that is kept, and so takes no temporary. Table::add(name, values) keeps a copy.
struct LastingView : VectorView {
  using VectorView::VectorView;
  LastingView() = default;
  LastingView(VectorView view) : VectorView(view) {}
  template <OwnsDoubles T>
  LastingView(const T&& temporary) = delete;
};

struct Column {
  std::string name;
  /// NaN is a missing value. A text column holds indices into `levels` here.
  LastingView values = {};
  /// What keeps `values` alive, unless the caller does.
  std::shared_ptr<const void> owner = {};
  /// The distinct cells of a column that holds any text.
  std::vector<std::string> levels = {};
  /// A factor as it stands, with its levels in this order. The levels of other text are sorted, and
  /// text that seems to be numbers, dates or row labels needs factor().
  bool categorical = false;
  /// Why it could not be read. That is an error only once the column is used.
  std::string fault = {};

  [[nodiscard]] bool is_text() const { return !levels.empty(); }
};

/// It is cheap to copy: the copies share their numbers.
class Table {
 public:
  Table() = default;
  /// A table with this many rows from a file. `lines` gives the line of its first row, and of each
  /// row that is not on the line after the last.
  Table(std::string source, Index rows, std::map<Index, Index> lines);

  /// These throw InputError if the name is taken or the length differs from the other columns'.
  void add(Column column);
  void add(std::string name, std::vector<double> values);
  /// An empty string is a missing value.
  void add_text(std::string name, const std::vector<std::string>& cells);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;
  /// Throws InputError if there is none, or if it has a fault.
  [[nodiscard]] const Column& column(std::string_view name) const;
  /// As column(), and throws InputError, naming a cell, if it holds text.
  [[nodiscard]] VectorView numbers(std::string_view name) const;
  /// "data.csv, line 7" or, for a table built in memory, "row 5" (counted from 0).
  [[nodiscard]] std::string place(Index row) const;

 private:
  std::vector<Column> columns_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  Index rows_ = 0;
  std::string source_;
  std::map<Index, Index> lines_;
};

}  // namespace mest
