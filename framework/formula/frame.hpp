// A formula's values on the rows of a table. Plain columns are read in place, and the indicators of
// a factor are never stored: the pass makes them from its codes.
#pragma once

#include "framework/formula/formula.hpp"
#include "framework/model/row_set.hpp"

#include <deque>

namespace mest {

struct NamedValues {
  std::string name;
  VectorView values;
};

/// The table must outlive it. All of it throws InputError.
class Frame {
 public:
  Frame(const Formula& formula, const Table& table);

  /// Each variable and offset. One is NaN where a column is missing, and infinite wherever else it
  /// has no value.
  [[nodiscard]] const std::vector<NamedValues>& variables() const { return variables_; }
  /// The same for one that the formula's right side does not have.
  VectorView values_of(const Variable& variable);

  /// Gives each factor of the formula the levels that occur in these rows.
  void learn_levels(Formula& formula, const RowSet& rows) const;
  /// The columns of the design, less the intercept, once the levels are known.
  std::vector<kernels::Source> columns(const Formula& formula, bool allow_new_levels);
  /// After columns(), each factor's codes and each other variable. A row needs all of them.
  [[nodiscard]] const std::vector<VectorView>& coded() const { return coded_; }

  /// The sum of the offsets, if there are any.
  [[nodiscard]] const std::optional<VectorView>& offset() const { return offset_; }
  /// Keeps the values of an expression in these columns.
  VectorView computed(const Expr& expr, std::span<const VectorView> columns);

 private:
  VectorView input_values(const Variable::Input& wanted);
  void add_term(const Formula& formula, const Term& term, std::vector<kernels::Source>& columns);

  const Table* table_;
  std::deque<std::vector<double>> owned_;
  std::vector<NamedValues> variables_;
  std::vector<VectorView> coded_;
  std::optional<VectorView> offset_;
};

}  // namespace mest
