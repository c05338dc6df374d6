// One self-contained HTML page with SVG plots, which loads nothing from anywhere:
//
//     const auto fit = mest::fit(table, "y ~ x", StudentT{});
//     const mest::Report page = mest::report(fit, table);
//     mest::write_file("fit.html", page.html);
//     for (const auto& plot : page.plots) mest::write_file(plot.name + ".svg", plot.svg);
//
// A page's size does not grow with the number of rows, and names from the data stay text.
#pragma once

#include <mest/compare.hpp>
#include <mest/result.hpp>
#include <mest/simulate.hpp>
#include <mest/table.hpp>
#include <mest/views.hpp>

#include <string>
#include <vector>

namespace mest {

struct Plot {
  std::string name;  ///< Such as "residuals": unique in its report, and safe as a file's name.
  std::string title;
  std::string svg;  ///< A whole SVG document.
};

struct Report {
  std::string html;
  std::vector<Plot> plots;  ///< Those on the page, in order.
};

/// The estimates, the data with the curve and its bands, and checks of the residuals. A fit does
/// not keep its data, so give it the same again: another number of rows throws InputError.
Report report(const Fit& fit, const Table& table);
Report report(const Fit& fit, MatrixView x, VectorView y);

/// The ranking, with the fitted densities, losses and influence curves overlaid.
Report report(const Comparison& comparison);
/// Each solver's gap to the best objective, against iterations, passes and time.
Report report(const Race& race);
/// Efficiency and coverage across the grid.
Report report(const StudyResult& result);

}  // namespace mest
