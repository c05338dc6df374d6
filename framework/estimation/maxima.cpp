#include "framework/estimation/maxima.hpp"

#include "framework/estimation/inflection.hpp"
#include "framework/estimation/near_kink.hpp"

#include <algorithm>
#include <ranges>

namespace mest {
std::vector<Index> undetermined(Objective& objective, std::span<const double> x, Index first) {
  constexpr double largest_error = 100;
  std::vector<Index> flat;
  if (first == objective.size()) return flat;
  objective.evaluate_as_judged(x);
  const auto& [free, factor] = objective.free_hessian();
  for (Index k = 0; k < std::ssize(free); ++k) {
    if (free[k] < first) continue;
    const Vector unit = Vector::Unit(std::ssize(free), k);
    if (!factor || factor->forward(unit).norm() > largest_error) flat.push_back(free[k]);
  }
  return flat;
}

bool is_hopeless(Objective& objective, std::span<const double> x) {
  // Most often the solver's first pass is this same one.
  const Curvature curvature = objective.coefficients() <= 10 ? Curvature::exact : Curvature::pooled;
  const Traits& traits = objective.loss().traits();
  const auto has_value = [&](double smoothing, Curvature wanted) {
    objective.set_smoothing(smoothing);
    const bool finite = objective.evaluate(x, wanted).objective < infinity;
    objective.set_smoothing(0);
    return finite;
  };
  // Smoothing can put every row outside a density that has edges.
  const bool has_smoothed_value = !traits.smooth && traits.symmetric && traits.convex &&
                                  has_value(opening_smoothing(objective), curvature);
  if (!has_smoothed_value && !has_value(0, traits.smooth ? curvature : Curvature::none))
    return true;
  const Moments& sums = objective.moments();
  const double unavoidable = objective.layout().scales > 0 ? 0 : sums.rho;
  return sums.psi_u >= 30 * std::max(real(objective.rows()), unavoidable);
}

bool Search::Attempt::beats(const Attempt& other) const {
  if (arrived() && other.arrived()) {
    if (peak.is_spike_beside(other.peak)) return false;
    if (other.peak.is_spike_beside(peak)) return true;
  }
  const auto rank = [](const Attempt& attempt) {
    return std::tuple{attempt.arrived(), attempt.interior,
                      attempt.solution.ending == Ending::collapsed};
  };
  if (rank(*this) != rank(other)) return rank(*this) > rank(other);
  // By more than rounding, so that the first of two routes to one maximum is kept.
  return solution.objective < other.solution.objective - (1e-11 * std::abs(solution.objective));
}

bool Search::shuns(std::span<const double> x) {
  return wary_ && best_ && best_->arrived() && is_hopeless(objective_, x);
}

bool Search::is_drawn(std::span<const double> x) {
  if (!wary_ || objective_.is_pinned(0) || objective_.structure().nonlinear) return false;
  // Past this, the least ridge holds back every other direction.
  const bool drawn =
      lopsidedness(objective_, objective_.evaluate(x, Curvature::none)) > 1 / least_ridge;
  drawn_ = drawn_ || drawn;
  return drawn;
}

void Search::try_from(std::vector<double> x) {
  if (shuns(x)) return;
  const bool must_win = keep_ == Keep::best && best_ && found_interior();
  Attempt attempt = run(std::move(x), true, must_win ? best().objective : infinity);
  if (attempt.arrived() && !attempt.peak.rests_on_few_rows) {
    least_ = std::min(least_, attempt.solution.objective);
    if (!best_broad_ || attempt.beats(*best_broad_)) best_broad_ = attempt;
  }
  const auto is_new = [&](const Solution& known) {
    const Vector apart = view(known.x) - view(attempt.solution.x);
    return apart.tail(std::ssize(objective_.layout().shapes)).norm() > 0.1;
  };
  if (attempt.interior && std::ranges::all_of(interior_, is_new)) {
    interior_.push_back(attempt.solution);
    std::ranges::stable_sort(interior_, {}, &Solution::objective);
  }
  if (best_ && !attempt.beats(*best_)) return;
  // A spike that is exposed may have displaced a better maximum than this one.
  const bool is_broad = attempt.arrived() && !attempt.peak.rests_on_few_rows;
  best_ = is_broad ? *best_broad_ : std::move(attempt);
}

void Search::try_other_shapes(const std::vector<double>& x) {
  for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
    for (const double move : {1.5, -1.5}) {
      std::vector<double> moved = x;
      moved[j] =
          std::clamp(x[j] + move, objective_.lower_bounds()[j], objective_.upper_bounds()[j]);
      try_from(std::move(moved));
    }
  }
}

void Search::try_holding(Index first, Index last, std::vector<double> x) {
  if (first > 0 && shuns(x)) return;
  for (Index j = first; j < last; ++j) objective_.pin(j, x[j]);
  Attempt held = run(std::move(x));
  for (Index j = first; j < last; ++j) objective_.release(j);
  if (held.arrived()) try_from(std::move(held.solution.x));
}

void Search::make_hopeful(std::vector<double>& x) {
  if (objective_.layout().scales == 0 || objective_.is_pinned(objective_.coefficients())) return;
  for (int tries = 0; tries < 20; ++tries) {
    if (!is_hopeless(objective_, x)) return;
    const double farthest = objective_.residual_quantile(1);
    // A density on one side of 0 needs every residual on that side, whatever the scale.
    const BoundLoss loss(objective_.loss(), objective_.shapes(x));
    const bool has_right = std::isfinite(loss.at(1e-3).rho);
    if (tries == 0 && has_right != std::isfinite(loss.at(-1e-3).rho)) {
      x[0] += (has_right ? -1.1 : 1.1) * farthest * objective_.scale(x);
    } else {
      x[objective_.coefficients()] += std::log(std::max(2.0, farthest / 30));
    }
  }
}

bool Search::has_collapsed(const Solution& solution, double least_scale, double small_scale) {
  if (!solution.converged()) return objective_.row_scales(solution.x).minCoeff() < small_scale;
  // With just enough rows on the fit, the likelihood levels off as the scale goes to 0.
  const Index scale = objective_.coefficients();
  return solution.scale < least_scale ||
         (solution.scale < small_scale &&
          std::ranges::contains(undetermined(objective_, solution.x, scale), scale));
}

// Whether the search is settling on a point far below the best maximum.
bool Search::is_outclassed(std::span<const double> x) {
  // Several shapes have plateaus, from which a search can still climb far.
  if (keep_ == Keep::all || !best_ || !found_interior() || !objective_.loss().traits().smooth ||
      objective_.layout().shapes.size() > 1)
    return false;
  const Evaluation& at = objective_.evaluate(x, Curvature::none);
  const double gap = at.objective - best_->solution.objective;
  if (!is_hessian(at.curvature) || !(gap > 0.1)) return false;
  const auto& [free, factor] = objective_.free_hessian();
  if (!factor || std::ssize(free) < objective_.size()) return false;
  const double gain = factor->forward(view(at.gradient)).squaredNorm();
  return 30 * gain < gap && gain < 1e-3 * at.information;
}

Search::Attempt Search::run(std::vector<double> x, bool may_level, double to_match) {
  const double first_scale = objective_.scale(x);
  make_hopeful(x);
  const std::span<const double> coefficients(x.data(), objective_.coefficients());
  const double rounding = objective_.model().rounding(coefficients, first_scale);
  least_rounding_ = std::min(least_rounding_, rounding);
  const double least_scale =
      std::max(hopeless_scale_, std::min(1e3 * rounding, 1e-4 * first_scale));
  const bool is_free = std::ranges::none_of(std::views::iota(Index{0}, objective_.size()),
                                            [&](Index j) { return objective_.is_pinned(j); });
  // A survey of all the maxima leaves the slightest of them to the search that follows it.
  Trail trail(keep_ == Keep::all ? 5e-3 : 2e-4);
  objective_.begin_attempt(least_scale, [&](std::span<const double> reached) {
    trail.add(objective_, reached);
    const auto leads = [&](const Trail& earlier) { return earlier.passes(objective_, reached); };
    return trail.lags_behind(to_match, objective_.rows()) || is_drawn(reached) ||
           (may_level && trail.has_levelled()) ||
           (is_free && std::ranges::any_of(trails_, leads)) || is_outclassed(reached);
  });
  Attempt attempt{run_past_inflections(objective_, solver_, std::move(x))};
  Solution& solution = attempt.solution;
  if (!objective_.was_futile() && lift_caps(solution))
    solution = run_solver(objective_, solver_, std::move(solution.x));
  const bool cut_short = objective_.was_futile();
  objective_.forget_futility();
  attempt.levelled = cut_short && may_level && trail.has_levelled();
  if (!cut_short || attempt.levelled) assess(attempt, least_scale, first_scale);
  if (is_free && (cut_short || attempt.arrived())) trails_.push_back(std::move(trail));
  return attempt;
}

void Search::assess(Attempt& attempt, double least_scale, double first_scale) {
  Solution& solution = attempt.solution;
  solution.scale = objective_.scale(solution.x);
  if (has_collapsed(solution, least_scale, 1e-4 * first_scale)) {
    solution.ending = Ending::collapsed;
    attempt.levelled = false;
  }
  // Coefficients that began at a fill value, or ran off to one, leave the other rows' residuals
  // no digits.
  const double lost = objective_.model().rounding(
      std::span(solution.x).first(objective_.coefficients()), solution.scale);
  if (solution.converged() && lost > std::max(1e-3 * solution.scale, 1e3 * least_rounding_)) {
    solution.ending = Ending::stalled;
  }
  attempt.interior =
      solution.converged() &&
      undetermined(objective_, solution.x, objective_.layout().first_shape()).empty();
  for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
    attempt.interior &= !objective_.is_at_bound(solution.x, j);
  }
  evaluate_solution(objective_, solution);
  if (attempt.arrived()) attempt.peak = peak_at(objective_, solution.x);
}

}  // namespace mest
