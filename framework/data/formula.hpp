#pragma once

#include <mest/expr.hpp>
#include <mest/options.hpp>
#include <mest/table.hpp>

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mest {

/// One column of a design: a column of the table, or a transform of some.
struct Term {
  std::string name;
  std::vector<std::string> variables;
  std::optional<Expr> transform;  ///< Input j is variable j.
};

struct Formula {
  std::optional<Term> response;
  std::vector<Term> terms;
  bool intercept = true;
  /// Of a nonlinear formula. Its inputs are the terms, which are plain columns, then the
  /// parameters.
  std::optional<Expr> curve;
};

/// "y ~ TERMS". The table gives `.` its meaning. Throws InputError.
Formula parse_formula(std::string_view text, const Table& table);
/// "y ~ ARITHMETIC", in the columns and these parameters.
Formula parse_curve_formula(std::string_view text, const Table& table,
                            std::span<const Parameter> parameters);
/// "~ TERMS", where `.` is every column that the response does not use.
Formula parse_scale_formula(std::string_view text, const Table& table, const Term& response);

/// The values of terms. A plain column is viewed in place.
class TermValues {
 public:
  /// A transform is NaN where a variable is missing, and infinite wherever else it has no value.
  VectorView of(const Term& term, const Table& table);

 private:
  std::deque<std::vector<double>> computed_;
};

}  // namespace mest
