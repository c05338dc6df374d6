// Finds the cell or the row to blame when the inputs cannot be fitted.
#include "framework/fail.hpp"
#include "framework/fitting/inputs.hpp"
#include "framework/kernels/block.hpp"

#include <algorithm>
#include <ranges>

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

void Inputs::check_digits(const Estimation& found) {
  if (regression_.curve) return;
  const BasisModel& model = found.estimator->model();
  const Design& design = model.design();
  const double blur = 100 * model.rounding(std::span(found.solution.x).first(model.size()), 0);
  // Only their size tells huge values beside usual ones from usual ones beside what is left of 0.
  if (!(blur > found.solution.scale && blur * model.unit() > 1)) return;
  const double spread = design.spread(design.size());
  if (!(spread > 0 && blur > spread)) return;

  const auto size_of = [&](Index i) { return std::abs(design.value(i, design.size())); };
  auto huge = std::views::iota(Index{0}, model.rows()) |
              std::views::filter([&](Index i) { return size_of(i) > 1e6 * spread; });
  if (huge.empty()) return;
  const auto [least, most] = std::ranges::minmax(huge, {}, size_of);
  // A fit to one fill value is exact by construction, and one to several values is no accident.
  if (found.solution.ending == Ending::exact && size_of(least) < size_of(most)) return;
  const Index row = design.rows->data_row(size_of(least) < size_of(most) ? most : least);
  fail(
      "{}: {} is so large that a fit to it leaves the usual rows under two digits. If it marks a "
      "missing value, leave the cell empty.",
      place(row, variables().front().name), regression_.response[row]);
}

}  // namespace mest
