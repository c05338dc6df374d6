#include "framework/estimation/pilot.hpp"

#include "framework/estimation/maxima.hpp"
#include "framework/model/dense_model.hpp"
#include "framework/model/row_set.hpp"

namespace mest {

std::vector<std::vector<double>> pilot_starts(const Objective& whole, const Solver& solver,
                                              const std::vector<double>& x, Index rows,
                                              double first_scale) {
  const auto coefficients = std::span(x).first(whole.coefficients());
  const DenseModel sample(whole.model().gather(coefficients, sample_runs(whole.rows(), rows, 3), 1),
                          rows, whole.model().rounding(coefficients, first_scale));
  // A loose search would take the approach to an inflection for a maximum, but a kink is dear.
  const Options rough{.tolerance = whole.loss().traits().smooth ? 1e-6 : 1e-3,
                      .max_iterations = 100};
  const bool joint_scale = whole.layout().scales > 0;
  Objective pilot({.model = &sample, .loss = &whole.loss(), .joint_scale = joint_scale}, rough);
  pilot.set_scale(whole.scale(x));
  Search search(pilot, solver, Search::Keep::all);
  const std::vector<double> from = pilot.parameters(Vector::Zero(1), first_scale);
  search.try_from(from);
  search.try_other_shapes(from);

  std::vector<std::vector<double>> starts;
  for (const Solution& found : search.interior_maxima()) {
    std::vector<double>& start = starts.emplace_back(x);
    // A shift within the sample's own error would only spoil x.
    if (std::abs(found.x[0]) > 4 * found.scale / std::sqrt(real(rows))) start[0] += found.x[0];
    if (joint_scale) start[whole.coefficients()] = found.x[1];
    std::copy(found.x.begin() + pilot.layout().first_shape(), found.x.end(),
              start.begin() + whole.layout().first_shape());
  }
  return starts;
}

}  // namespace mest
