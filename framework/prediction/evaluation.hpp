#pragma once

#include "framework/result/record.hpp"

namespace mest {

/// The upper triangle R with R R' = the covariance, or an empty matrix if there is none. x' R loses
/// half as many digits to off-centre columns as x' covariance x does.
Matrix covariance_root(const CoefficientSet& set);

struct ModelValues {
  std::vector<double> values;
  std::vector<double> std_errors;  ///< Empty unless asked for.
};

/// The model on these columns, which leave out the intercept. An aliased one counts for nothing.
ModelValues evaluate(const CoefficientSet& set, std::vector<kernels::Source> columns, Index rows,
                     bool with_errors);
/// The same on a table, with offsets. A row with a missing value gives NaN.
ModelValues evaluate(const CoefficientSet& set, const Table& table, bool with_errors,
                     bool allow_new_levels);

}  // namespace mest
