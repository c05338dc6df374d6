#pragma once

#include "experiments/report/fitted_model.hpp"
#include "experiments/report/fitted_rows.hpp"
#include "experiments/report/page.hpp"

namespace mest::reporting {

/// The data with the curve and its bands: one plot if one can hold them, or one for each variable.
void add_data_plots(Page& page, const Fit& fit, const FittedModel& model, const FittedRows& rows);

/// For values of the data: logarithmic if they are positive and crowd at the low end.
Axis data_axis(std::string label, Values values);

}  // namespace mest::reporting
