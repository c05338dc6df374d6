// Cells and tables that several pages share.
#pragma once

#include <mest/compare.hpp>
#include <mest/figure.hpp>

#include "experiments/report/page.hpp"

#include <string>

namespace mest::reporting {

/// "0.560 ± 0.014": the error has two digits, and the value stops where it does.
std::string with_error(Figure figure);
/// "111 rows (42 more have missing values)".
std::string rows_of(const Fit& fit);
/// A section that lists them with their reasons, if there are any.
void add_skipped(Page& page, std::string kind, const std::vector<Skipped>& skipped);

}  // namespace mest::reporting
