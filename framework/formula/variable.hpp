#pragma once

#include "framework/expression/syntax.hpp"
#include "framework/formula/formula.hpp"

namespace mest {

/// The arithmetic in a part of a formula. The columns that it reads are added to `inputs`, and are
/// the first inputs of the result. The parameters follow them.
Expr arithmetic_of(const Parsed& parsed, const Syntax& syntax, const Table& table,
                   std::vector<Variable::Input>& inputs,
                   std::span<const Parameter> parameters = {});

/// A part of a formula as a number for each row, under this name.
Variable number_of(const Parsed& parsed, const Syntax& syntax, const Table& table);
/// The same, but text, factor() and comparisons give factors.
Variable variable_of(const Parsed& parsed, const Syntax& syntax, const Table& table);

}  // namespace mest
