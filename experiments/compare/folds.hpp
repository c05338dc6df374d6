#pragma once

#include <mest/compare.hpp>

namespace mest {

/// Fills in each fit's held-out figures. All losses meet the same folds.
void cross_validate(const Table& table, const Options& options, Comparison& comparison);

}  // namespace mest
