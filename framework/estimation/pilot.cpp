#include "framework/estimation/pilot.hpp"

#include "framework/estimation/inflection.hpp"
#include "framework/estimation/maxima.hpp"
#include "framework/estimation/sub_problem.hpp"
#include "framework/model/row_set.hpp"

#include <algorithm>
#include <ranges>

namespace mest {

Leads pilot_starts(const Objective& whole, const Solver& solver, const std::vector<double>& x,
                   Index rows, double first_scale) {
  const auto coefficients = std::span(x).first(whole.coefficients());
  // A loose search would take the approach to an inflection for a maximum, but a kink is dear.
  const double tolerance = whole.loss().traits().smooth ? 1e-6 : 1e-3;
  SubProblem sample(whole, x,
                    whole.model().gather(coefficients, sample_runs(whole.rows(), rows, 3), 1), rows,
                    {.tolerance = tolerance, .max_iterations = 100});
  Objective& pilot = sample.objective();
  Search search(pilot, solver, Search::Keep::all);
  const std::vector<double> from = pilot.parameters(Vector::Zero(1), first_scale);
  search.try_from(from);
  search.try_other_shapes(from);

  const auto start_from = [&](const Solution& found) {
    std::vector<double> start = x;
    // A shift within the sample's own error would only spoil x.
    if (std::abs(found.x[0]) > 4 * found.scale / std::sqrt(real(rows))) start[0] += found.x[0];
    if (whole.layout().scales > 0) start[whole.coefficients()] = found.x[1];
    std::copy(found.x.begin() + pilot.layout().first_shape(), found.x.end(),
              start.begin() + whole.layout().first_shape());
    return start;
  };
  Leads leads{
      .maxima = {std::from_range, search.interior_maxima() | std::views::transform(start_from)},
      .towards_limit = {}};
  const bool has_plain_shape = whole.layout().shapes.size() == 1 && whole.loss().traits().symmetric;
  if (leads.maxima.empty() && has_plain_shape && search.has_arrived()) {
    std::vector<double>& start = leads.towards_limit.emplace(start_from(search.best()));
    // From here a search still feels a maximum that the sample missed.
    start.back() = std::clamp(start.back(), -near_limit, near_limit);
  }
  return leads;
}

}  // namespace mest
