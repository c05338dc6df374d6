// Finds the cell or the row to blame when the inputs cannot be fitted.
#include "framework/fail.hpp"
#include "framework/fitting/inputs.hpp"
#include "framework/kernels/block.hpp"

namespace mest {

std::string Inputs::place(Index row, std::string_view column) const {
  if (column.starts_with('`') && column.ends_with('`'))
    column = column.substr(1, column.size() - 2);
  return fmt::format("{}, column `{}`", place(row), column);
}

std::string Inputs::place(Index row) const {
  return table_ != nullptr ? table_->place(row) : fmt::format("row {}", row);
}

void Inputs::report_no_rows() {
  for (const auto& [name, values] : variables()) {
    Index row = 0;
    while (row < values.size && std::isnan(values[row])) ++row;
    if (row > 0 && row == values.size)
      fail("there are no usable rows: `{}` is missing in all", name);
  }
  fail("there are no usable rows, of {}: each needs every column of the model", rows());
}

void Inputs::report_not_finite(const RowSet& used) {
  if (const auto& curve = regression_.curve) {
    const std::vector<double> bound = curve->bind(regression_.start);
    const Block block(curve->size() + 1);
    for (Index i = 0; i < used.size; ++i) {
      curve->load(bound, used, {i, 1}, true, block[0]);
      for (Index j = curve->size(); j >= 0; --j) {
        if (std::isfinite(square(*block[j]))) continue;
        fail("{}: at the start, the model{} is not finite. Choose another start.",
             place(used.data_row(i)),
             j < curve->size() ? fmt::format("'s derivative in `{}`", names_[j]) : "");
      }
    }
    fail("from this start, the model does not change with any parameter. Choose another start.");
  }
  double largest = 0;
  std::string where;
  for (const NamedValues& column : variables()) {
    for (Index row = 0; row < rows(); ++row) {
      if (!(std::abs(column.values[row]) > largest)) continue;
      largest = std::abs(column.values[row]);
      where = place(row, column.name);
    }
  }
  fail("{}: {} is so large beside the other values or weights that its square overflows", where,
       largest);
}

void Inputs::report_huge_response(const RowSet& used) {
  const auto& [name, values] = variables().front();
  Index largest = used.data_row(0);
  for (Index i = 1; i < used.size; ++i) {
    if (std::abs(values[used.data_row(i)]) > std::abs(values[largest])) largest = used.data_row(i);
  }
  fail(
      "{}: {} is so large that a fit through it leaves the usual rows no digits. If it marks a "
      "missing value, leave the cell empty.",
      place(largest, name), values[largest]);
}

}  // namespace mest
