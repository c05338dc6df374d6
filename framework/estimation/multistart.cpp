// Chooses the starts from which a likelihood is searched. On few rows it tries them all; on many,
// only those that the data give a reason for.
#include "framework/estimation/annealing.hpp"
#include "framework/estimation/leverage.hpp"
#include "framework/estimation/maxima.hpp"
#include "framework/estimation/pilot.hpp"
#include "framework/estimation/rare_groups.hpp"
#include "framework/estimation/scale_rules.hpp"
#include "framework/estimation/skew.hpp"

#include <algorithm>

namespace mest {
namespace {

// Up to this many rows, rival maxima are common and trying every start is cheap.
constexpr Index few_rows = 500;
constexpr Index pilot_rows = 4096;
constexpr Index many_rows = 4 * pilot_rows;

// Several shapes can stand in for each other, and long tails can pass for a skew either way.
bool invites_rivals(const Objective& objective) {
  const std::size_t shapes = objective.layout().shapes.size();
  return shapes > 1 || (shapes == 1 && !objective.loss().traits().symmetric);
}

// A pilot on the residuals pays on many rows and, where several starts are due, on many columns.
bool wants_pilot(const Objective& objective, const Starts& starts) {
  const Index p = objective.coefficients();
  if (objective.rows() > many_rows) return objective.size() > p;
  return p > 16 && objective.rows() > 30 * p && !starts.disagree && invites_rivals(objective) &&
         objective.layout().scales <= 1;
}

// A scale far above the resistant one has spread over a second clump, which long tails could leave.
bool is_in_doubt(const Objective& objective, const Search& search, const Start& start) {
  return !search.found_interior() ||
         (objective.loss().traits().symmetric && search.best().scale > 1.6 * start.scale);
}

void try_shapes(Objective& objective, const Solver& solver, Search& search, const Starts& starts,
                const std::vector<double>& x, bool has_pilot) {
  const Start& first = starts.candidates.front();
  const bool sampled = has_pilot && objective.rows() > many_rows;
  Leads leads;
  if (has_pilot)
    leads =
        pilot_starts(objective, solver, x, sampled ? pilot_rows : objective.rows(), first.scale);
  if (leads.towards_limit) {
    search.try_from(*leads.towards_limit);
  } else if (leads.maxima.empty()) {
    search.try_from(leaning(objective, x));
  }
  for (const std::vector<double>& lead : leads.maxima) {
    for (Index j = objective.layout().first_shape(); j < objective.size(); ++j) {
      if (objective.is_at_bound(lead, j)) objective.lift_caps(j);
    }
    search.try_from(lead);
  }
  if (sampled) return try_mirrored_skew(objective, search, x);
  const bool unexplored =
      !has_pilot && invites_rivals(objective) && !is_clearly_skewed(objective, search, x);
  // A pilot that tried every shape and found only limits has foretold this.
  const bool foretold = has_pilot && leads.maxima.empty();
  if (objective.rows() <= few_rows || starts.disagree || unexplored ||
      (is_in_doubt(objective, search, first) && !foretold)) {
    search.try_other_shapes(x);
  }
}

// Fill values make the scale as wide as themselves, until the shapes have come to suit them, and
// the coefficients drift meanwhile. Only a plain linear model is sure to come back from there.
void try_beside_fill_values(Objective& objective, const BasisModel& model, Search& search,
                            const std::vector<double>& x) {
  const Index scales = objective.layout().scales;
  const bool cannot_follow = model.basis().leaves_out_rows || objective.structure().nonlinear;
  const bool holds = (cannot_follow || scales > 1) && scales > 0 &&
                     !objective.loss().traits().convex && is_hopeless(objective, x);
  if (model.basis().leaves_out_rows || (holds && cannot_follow)) search.beware_of_wild_rows();
  if (holds) search.try_holding(0, objective.coefficients(), x);
}

// Where two clumps are nearly equal, the median's scale spans both, and so does every start.
void try_densest_clump(const Objective& objective, Search& search) {
  if (search.best().ending == Ending::not_finite) return;
  const Start clump =
      start_at_densest(objective.model(), view(search.best().x).head(objective.coefficients()));
  if (!(clump.scale < search.best().scale / 2)) return;
  search.give_up_below(clump.scale / 8);  // The clump was ties, and the scale is collapsing.
  search.try_holding(0, objective.layout().first_shape(),
                     objective.parameters(clump.x, clump.scale));
}

void try_other_starts(const Objective& objective, Search& search, const Starts& starts) {
  if (objective.rows() > few_rows && !starts.disagree && !starts.are_rivals) return;
  for (const Start& other : std::span(starts.candidates).subspan(1)) {
    search.try_from(objective.parameters(other.x, other.scale));
  }
}

void try_without_far_rows(const Objective& objective, const BasisModel& model, const Solver& solver,
                          Search& search, const Starts& starts) {
  const Ending ending = search.best().ending;
  if (ending == Ending::not_finite || ending == Ending::collapsed) return;
  const auto start =
      start_without_far_rows(objective, model, solver, search.best().x, starts.cores);
  if (!start) return;
  const std::vector<double> x = objective.parameters(start->x, start->scale);
  search.try_from(x);
  // Tails that are light at the first shapes would let far rows draw the fit before they widen.
  const Loss& loss = objective.loss();
  if (!objective.layout().shapes.empty() && loss.psi(20) > loss.psi(5))
    search.try_holding(0, objective.coefficients(), x);
}

// A level with few rows can have a maximum for each clump of them.
void try_reseating(Objective& objective, const BasisModel& model, Search& search) {
  if (!search.best().converged() || objective.layout().scales > 1) return;
  std::vector<double> x = search.best().x;
  if (reseat_rare_groups(objective, model, x)) search.try_from(std::move(x));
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

Solution solve_from_starts(Objective& objective, const BasisModel& model, const Solver& solver,
                           const Starts& starts) {
  const Traits& traits = objective.loss().traits();
  const Start& first = starts.candidates.front();
  const bool few = objective.rows() <= few_rows;
  bool has_pilot = wants_pilot(objective, starts);
  std::vector<double> x = objective.parameters(first.x, first.scale);
  const bool may_anneal = objective.layout().scales == 0 && !traits.robust && !traits.quadratic &&
                          !traits.piecewise_linear;
  if (may_anneal && is_hopeless(objective, x)) {
    x = annealed(objective, solver, x, objective.residual_quantile(1) * objective.scale(x));
    has_pilot = false;
  }

  Search search(objective, solver);
  try_beside_fill_values(objective, model, search, x);
  try_shapes(objective, solver, search, starts, x, has_pilot);
  if (may_anneal && !traits.convex && first.scale > 3 * objective.scale(x)) {
    search.try_from(annealed(objective, solver, x, first.scale));
  }
  if (few) try_harder_shapes(objective, search, x);
  if (!traits.convex) {
    try_other_starts(objective, search, starts);
    try_without_far_rows(objective, model, solver, search, starts);
  }
  // On few rows chance makes clumps. On some more, the look would cost a part of the fit.
  if (!traits.convex && objective.layout().scales > 0 &&
      objective.rows() >= (is_in_doubt(objective, search, first) ? 100 : 2000))
    try_densest_clump(objective, search);
  if (!traits.convex) try_reseating(objective, model, search);
  Solution best = search.finish(x);
  evaluate_solution(objective, best);
  return best;
}

}  // namespace mest
