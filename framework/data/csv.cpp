#include <mest/table.hpp>

#include "framework/data/csv_cells.hpp"
#include "framework/data/file_text.hpp"
#include "framework/data/number_text.hpp"
#include "framework/fail.hpp"
#include "framework/kernels/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>

namespace mest {
namespace {

class CsvReader {
 public:
  CsvReader(std::string_view text, const std::string& source)
      : text_(text), source_(source), records_(find_records(text, source)) {
    if (records_.lines.empty()) fail("{} is empty", source);
    for (Cells header(records_.record(text, 0)); !header.done();) {
      columns_.push_back({header.next_text(), {}, {}});
    }
    holds_text_ = std::vector<std::atomic<bool>>(columns_.size());
  }

  Table read() && {
    // Checked before memory is taken for every cell: a row needs a byte for each.
    if (rows() * (std::ssize(columns_) - 1) > std::ssize(text_)) report_ragged_row();
    for_each_job(std::ssize(columns_), [&](Index j) { columns_[j].values.resize(rows()); });
    constexpr Index job_rows = 4096;
    std::atomic<bool> ragged = false;
    for_each_job((rows() + job_rows - 1) / job_rows, [&](Index job) {
      for (Index row = job * job_rows; row < std::min(rows(), (job + 1) * job_rows); ++row) {
        if (!read_numbers(row)) ragged = true;
      }
    });
    if (ragged) report_ragged_row();
    read_text_columns();

    const Index header_line = records_.lines.front();
    records_.lines.erase(records_.lines.begin());
    Table table(source_, std::move(records_.lines));
    for (Column& column : columns_) {
      if (column.name.empty()) continue;  // The row labels that R and pandas write.
      if (table.find(column.name) != nullptr) {
        fail("{}, line {}: there are two columns named `{}`", source_, header_line, column.name);
      }
      table.add(std::move(column));
    }
    return table;
  }

 private:
  [[nodiscard]] Index rows() const { return std::ssize(records_.lines) - 1; }
  [[nodiscard]] Cells cells(Index row) const { return Cells(records_.record(text_, row + 1)); }

  // False if the row has too few or too many cells.
  bool read_numbers(Index row) {
    Cells line = cells(row);
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (line.done()) return false;
      double& value = columns_[j].values[row];
      if (line.next_number(value)) continue;
      const std::optional<double> number = parse_number(line.next());
      value = number.value_or(0);
      if (!number && !holds_text_[j]) holds_text_[j] = true;
    }
    return line.done();
  }

  void report_ragged_row() const {
    for (Index row = 0; row < rows(); ++row) {
      std::size_t count = 0;
      for (Cells line = cells(row); !line.done(); line.next()) ++count;
      if (count == columns_.size()) continue;
      fail("{}, line {}: there are {} comma-separated cells, but the header has {}", source_,
           records_.lines[row + 1], count, columns_.size());
    }
  }

  void read_text_columns() {
    std::size_t used = columns_.size();
    while (used > 0 && (!holds_text_[used - 1] || columns_[used - 1].name.empty())) --used;
    std::vector<std::unordered_map<std::string, double>> codes(used);
    for (Index row = 0; row < rows() && used > 0; ++row) {
      Cells line = cells(row);
      for (std::size_t j = 0; j < used; ++j) {
        Column& column = columns_[j];
        if (!holds_text_[j] || std::isnan(column.values[row])) {
          line.next();
          continue;
        }
        const auto [entry, is_new] =
            codes[j].try_emplace(line.next_text(), real(std::ssize(codes[j])));
        if (is_new) column.levels.push_back(entry->first);
        column.values[row] = entry->second;
      }
    }
  }

  std::string_view text_;
  const std::string& source_;
  Records records_;
  std::vector<Column> columns_;
  std::vector<std::atomic<bool>> holds_text_;
};

}  // namespace

Table parse_csv(std::string_view text, const std::string& source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.substr(0, 1024).find('\0') != std::string_view::npos) {
    fail("{} is not UTF-8 text: save it as CSV in UTF-8", source);
  }
  return CsvReader(text, source).read();
}

Table read_csv(const std::filesystem::path& path, int threads) {
  const FileText file(path);
  Table table;
  with_threads(threads, [&] { table = parse_csv(file.text(), file.name()); });
  return table;
}

}  // namespace mest
