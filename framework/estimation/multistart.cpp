// Chooses the starts from which a likelihood is searched. On few rows it tries them all; on many,
// only those that the data give a reason for.
#include "framework/estimation/annealing.hpp"
#include "framework/estimation/maxima.hpp"
#include "framework/estimation/scale_rules.hpp"
#include "framework/model/dense_model.hpp"

#include <algorithm>

namespace mest {
namespace {

// Up to this many rows, rival maxima are common and trying every start is cheap.
constexpr Index few_rows = 500;
constexpr Index pilot_rows = 4096;

// On many rows, the location, scale and shapes are first fitted to a sample of the residuals.
std::vector<double> piloted(const Objective& objective, const Solver& solver, const Start& start) {
  const Model& model = objective.model();
  const DenseModel sample(
      model.gather(span_of(start.x), sample_rows(model.rows(), pilot_rows, 3), 1), pilot_rows,
      model.rounding(span_of(start.x), start.scale));
  const Options rough{.tolerance = 1e-4, .max_iterations = 100};
  Objective pilot(
      {.model = &sample, .loss = &objective.loss(), .joint_scale = objective.layout().scales > 0},
      rough);
  std::vector<double> x = objective.parameters(start.x, start.scale);
  pilot.set_scale(objective.scale(x));
  Search search(pilot, solver);
  const std::vector<double> from = pilot.parameters(Vector::Zero(1), start.scale);
  search.try_from(from);
  search.try_other_shapes(from);
  if (!search.found_interior()) return x;

  const Solution found = search.finish();
  if (std::abs(found.x[0]) > 4 * found.scale / std::sqrt(real(pilot_rows))) x[0] += found.x[0];
  if (objective.layout().scales > 0) x[objective.coefficients()] = found.x[1];
  std::copy(found.x.begin() + pilot.layout().first_shape(), found.x.end(),
            x.begin() + objective.layout().first_shape());
  return x;
}

// Several shapes can stand in for each other, and a skew that is poorly known may be a false one. A
// scale far above the resistant one has spread over a second clump, which long tails could leave.
bool may_have_rival_shapes(Objective& objective, const Search& search, const Start& start) {
  const Layout& layout = objective.layout();
  if (!search.found_interior() || layout.shapes.size() > 1) return true;
  if (search.best().scale > 1.6 * start.scale && objective.loss().traits().symmetric) return true;
  return !objective.loss().traits().symmetric &&
         !undetermined(objective, search.best().x, layout.first_shape(), 0.2).empty();
}

// A scale model can hide long tails, and two clumps can pass for a skew either way.
void try_harder_shapes(const Objective& objective, Search& search, std::vector<double> x) {
  const Layout& layout = objective.layout();
  if (layout.shapes.empty()) return;
  if (!search.found_interior() && layout.scales > 1)
    search.try_holding(layout.first_shape(), layout.size(), x);
  if (objective.loss().traits().symmetric) return;
  for (Index j = layout.first_shape(); j < objective.size(); ++j) {
    x[j] = std::copysign(2, -search.best().x[j]);
  }
  search.try_holding(layout.first_shape(), layout.size(), std::move(x));
}

}  // namespace

Solution solve_from_starts(Objective& objective, const Solver& solver, const Starts& starts) {
  const Traits& traits = objective.loss().traits();
  const Start& first = starts.candidates.front();
  const bool few = objective.rows() <= few_rows;
  bool has_pilot = objective.rows() > 4 * pilot_rows && objective.size() > objective.coefficients();
  std::vector<double> x = objective.parameters(first.x, first.scale);
  const bool may_anneal = objective.layout().scales == 0 && !traits.robust && !traits.quadratic &&
                          !traits.piecewise_linear;
  if (may_anneal && is_hopeless(objective, x)) {
    x = annealed(objective, solver, x, objective.residual_quantile(1) * objective.scale(x));
    has_pilot = false;
  }

  Search search(objective, solver);
  // A curve would not come back from where a scale as wide as a fill value let it drift.
  if (objective.structure().nonlinear && !traits.convex && objective.layout().scales > 0 &&
      is_hopeless(objective, x)) {
    search.try_holding(0, objective.coefficients(), x);
  }
  search.try_from(has_pilot ? piloted(objective, solver, first) : x);
  if (!has_pilot && (few || starts.disagree || may_have_rival_shapes(objective, search, first))) {
    search.try_other_shapes(x);
  }
  if (may_anneal && !traits.convex && first.scale > 3 * objective.scale(x)) {
    search.try_from(annealed(objective, solver, x, first.scale));
  }
  if (few) try_harder_shapes(objective, search, x);
  if (!traits.convex && (few || starts.disagree || starts.are_rivals)) {
    for (const Start& other : std::span(starts.candidates).subspan(1)) {
      search.try_from(objective.parameters(other.x, other.scale));
    }
  }
  Solution best = search.finish();
  evaluate_solution(objective, best);
  return best;
}

}  // namespace mest
