// An HTML page, written from the top down. All text is escaped here.
#pragma once

#include <mest/report.hpp>

#include "experiments/report/chart.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mest::reporting {

using Row = std::vector<std::string>;

class Page {
 public:
  /// "Fit" and the formula, say.
  Page(std::string_view kind, std::string_view title);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void warning(std::string_view text);
  /// Names, each with its value.
  void facts(const std::vector<std::pair<std::string, std::string>>& facts);
  /// The first row is the header. Columns after the first `text_columns` hold numbers.
  void table(const std::vector<Row>& rows, Index text_columns = 1);
  /// One of numbers alone, which may stand beside a figure.
  void narrow_table(const std::vector<Row>& rows);
  /// The name must be unique on the page, and fit for a file.
  void figure(std::string name, std::string title, const Chart& chart, std::string_view caption);

  [[nodiscard]] Report finish() &&;

 private:
  std::string title_;
  std::string body_;
  std::vector<Plot> plots_;
};

}  // namespace mest::reporting
