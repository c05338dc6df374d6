#pragma once

#include <mest/expr.hpp>

#include "framework/kernels/kernels.hpp"

#include <vector>

namespace mest {

/// An expression whose inputs are these columns and then these parameters, for each row. It is NaN
/// where a column is missing, and infinite wherever else it has no value.
std::vector<double> evaluate_on_rows(const Expr& expr, std::span<const VectorView> columns,
                                     Index rows, std::span<const double> parameters,
                                     kernels::Maths maths);

}  // namespace mest
