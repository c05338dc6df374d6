#pragma once

#include <mest/table.hpp>

#include "framework/reader/cursor.hpp"

#include <span>

namespace mest::reader {

/// A spreadsheet's row of sums or means would pass for one more observation. This throws InputError
/// if there is one among the table's last rows, whose cells are given.
void refuse_totals(const Table& table, std::span<const std::vector<Cell>> last_records);

}  // namespace mest::reader
