// The levels of a factor. Its `values` are its numbers or, for text, the column's own codes.
#pragma once

#include "framework/formula/formula.hpp"
#include "framework/model/row_set.hpp"

namespace mest {

/// Those that occur in these rows, in order. Throws InputError for text that is no factor at heart.
std::vector<std::string> levels_in(const Variable& variable, VectorView values, const Table& table,
                                   const RowSet& rows);

/// Each row's place among the variable's levels, or NaN. Another level is an error unless allowed.
std::vector<double> level_codes(const Variable& variable, VectorView values, const Table& table,
                                bool allow_new_levels);

/// 1 or 0 for the spellings of true and false.
std::optional<double> truth_of(std::string_view text);

/// Throws InputError if the label is a number too long for a double to keep apart from the next.
void check_label(double label, const Table& table, Index row, std::string_view name);

}  // namespace mest
