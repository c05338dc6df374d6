// Splits CSV text into records and cells, as RFC 4180 has them. Spaces round a cell are dropped.
#pragma once

#include <mest/views.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace mest {

struct Records {
  /// Where each record that is not blank begins, and then where the last one ends.
  std::vector<std::size_t> starts;
  std::vector<Index> lines;

  [[nodiscard]] std::string_view record(std::string_view text, Index i) const {
    return text.substr(starts[i], starts[i + 1] - starts[i]);
  }
};

/// Throws InputError if a quote is never closed, or is followed by more of its cell.
Records find_records(std::string_view text, const std::string& source);

/// Walks the cells of one record.
class Cells {
 public:
  explicit Cells(std::string_view record);

  [[nodiscard]] bool done() const { return done_; }
  /// The next cell without its outer quotes. Inner quotes are still doubled.
  std::string_view next();
  /// The next cell's text.
  std::string next_text();
  /// Takes the next cell if it is a bare number, as nearly all are.
  bool next_number(double& value);

 private:
  std::string_view rest_;
  bool done_ = false;
  bool quoted_ = false;
};

}  // namespace mest
