// Do the standardised residuals follow the law that the fit claims for them?
#pragma once

#include "experiments/report/page.hpp"
#include "experiments/report/residuals.hpp"

namespace mest::reporting {

void add_qq_plot(Page& page, const Fit& fit, const Residuals& residuals);
void add_histogram(Page& page, const Fit& fit, const Residuals& residuals);

}  // namespace mest::reporting
