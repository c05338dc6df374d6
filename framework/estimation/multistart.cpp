// A likelihood can have several maxima, false stationary points, limits at the shapes' bounds and
// a spike at scale 0. This tries several starts and keeps the best interior maximum.
#include "framework/estimation/annealing.hpp"
#include "framework/estimation/scale_rules.hpp"
#include "framework/model/dense_model.hpp"

#include <algorithm>

namespace mest {
namespace {

// Up to this many rows, rival maxima are common and trying every start is cheap.
constexpr Index few_rows = 500;
constexpr Index pilot_rows = 4096;

struct Attempt {
  Solution solution;
  bool interior = false;

  [[nodiscard]] bool beats(const Attempt& other) const {
    const auto rank = [](const Attempt& attempt) {
      return std::tuple{attempt.solution.converged(), attempt.interior,
                        attempt.solution.ending == Ending::collapsed};
    };
    if (rank(*this) != rank(other)) return rank(*this) > rank(other);
    // By more than rounding, so that the first of two routes to one maximum is kept.
    return solution.objective < other.solution.objective - (1e-11 * std::abs(solution.objective));
  }
};

// The parameters from `first` on with a larger standard error than this. By default, those along
// which the likelihood curves too little to call it a maximum.
std::vector<Index> undetermined(Objective& objective, std::span<const double> x, Index first,
                                double largest_error = 100) {
  std::vector<Index> flat;
  if (first == objective.size()) return flat;
  const Evaluation& at = objective.evaluate_as_judged(x);
  const std::vector<Index> free = free_parameters(objective, x, at);
  const auto factor = Cholesky::of(ridged_hessian(objective, at, free, least_ridge));
  for (Index k = 0; k < std::ssize(free); ++k) {
    if (free[k] < first) continue;
    const Vector unit = Vector::Unit(std::ssize(free), k);
    if (!factor || factor->forward(unit).norm() > largest_error) flat.push_back(free[k]);
  }
  return flat;
}

std::vector<Index> undetermined_shapes(Objective& objective, std::span<const double> x) {
  return undetermined(objective, x, objective.layout().first_shape());
}

// Under a loss with light tails, outliers can make a start hopeless.
bool is_hopeless(Objective& objective, std::span<const double> x) {
  // Most often the solver's first pass is this same one.
  const Curvature curvature = objective.coefficients() <= 10 ? Curvature::exact : Curvature::pooled;
  if (objective.evaluate(x, curvature).objective == infinity) return true;
  const Moments& sums = objective.moments();
  const double unavoidable = objective.layout().scales > 0 ? 0 : sums.rho;
  return sums.psi_u >= 30 * std::max(real(objective.rows()), unavoidable);
}

// The neighbourhood of an interior maximum from which a search can only end on that maximum: within
// a standard error or so, where the gradient is much as the maximum's own Hessian predicts.
class Basin {
 public:
  Basin(Objective& objective, const Solution& solution)
      : centre_(view(solution.x)), floor_(solution.objective) {
    hessian_ = hessian_of(objective.evaluate(solution.x, Curvature::exact));
    factor_ = Cholesky::of(hessian_);
  }

  [[nodiscard]] bool holds(Objective& objective, std::span<const double> x) const {
    constexpr double radius = 1;
    constexpr double contraction = 0.05;
    const Vector offset = view(x) - centre_;
    const Vector predicted = times(hessian_, offset);
    const double distance = std::sqrt(offset.dot(predicted));
    if (!factor_ || !(distance <= radius)) return false;
    const Evaluation& at = objective.evaluate(x, Curvature::none);
    return at.objective >= floor_ &&
           factor_->forward(view(at.gradient) - predicted).norm() <= contraction * distance;
  }

 private:
  Vector centre_;
  double floor_;
  Matrix hessian_;
  std::optional<Cholesky> factor_;
};

class Search {
 public:
  Search(Objective& objective, const Solver& solver) : objective_(objective), solver_(solver) {}

  void try_from(std::vector<double> x) {
    if (best_ && best_->interior && !basin_ && objective_.loss().traits().smooth) {
      basin_.emplace(objective_, best_->solution);
    }
    Attempt attempt = run(std::move(x));
    if (attempt.solution.converged()) least_ = std::min(least_, attempt.solution.objective);
    if (best_ && !attempt.beats(*best_)) return;
    best_ = std::move(attempt);
    basin_.reset();
  }

  void try_other_shapes(const std::vector<double>& x) {
    for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
      for (const double move : {1.5, -1.5}) {
        std::vector<double> moved = x;
        moved[j] =
            std::clamp(x[j] + move, objective_.lower_bounds()[j], objective_.upper_bounds()[j]);
        try_from(std::move(moved));
      }
    }
  }

  // A free shape can slide back before the location and the scale have moved to suit it.
  void try_holding_shapes(std::vector<double> x) {
    const Index first = objective_.layout().first_shape();
    for (Index j = first; j < objective_.size(); ++j) objective_.pin(j, x[j]);
    Solution held = run(std::move(x)).solution;
    for (Index j = first; j < objective_.size(); ++j) objective_.release(j);
    if (held.converged()) try_from(std::move(held.x));
  }

  [[nodiscard]] const Solution& best() const { return best_->solution; }
  [[nodiscard]] bool found_interior() const { return best_->interior; }

  // A shape that the likelihood no longer feels on its way to a limit is put at that limit.
  Solution finish() {
    Solution best = std::move(best_->solution);
    best.limit_is_higher = best_->interior && least_ < best.objective - 2;
    if (best_->interior || !(best.converged() || best.ending == Ending::stalled)) return best;
    for (const Index j : undetermined_shapes(objective_, best.x)) {
      const double lowest = objective_.lower_bounds()[j];
      const double highest = objective_.upper_bounds()[j];
      for (const double bound :
           best.x[j] < 0 ? std::array{lowest, highest} : std::array{highest, lowest}) {
        std::vector<double> x = best.x;
        objective_.pin(j, x[j] = bound);
        Solution limit = run(std::move(x)).solution;
        if (limit.converged() &&
            limit.objective <= best.objective + (1e-9 * real(objective_.rows()))) {
          best = std::move(limit);
          break;
        }
        objective_.release(j);
      }
    }
    return best;
  }

 private:
  void widen_scale(std::vector<double>& x) {
    for (int tries = 0; tries < 20 && objective_.layout().scales > 0; ++tries) {
      if (!is_hopeless(objective_, x)) return;
      x[objective_.coefficients()] += std::log(std::max(2.0, objective_.residual_quantile(1) / 30));
    }
  }

  // A cap stands for a limit only if the likelihood has levelled off there.
  bool lift_caps(const Solution& solution) {
    const double level = std::max(0.05, 1e-4 * real(objective_.rows()));
    for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
      const bool capped = objective_.is_at_bound(solution.x, j) &&
                          objective_.lower_bounds()[j] < objective_.upper_bounds()[j];
      if (capped && std::abs(objective_.evaluate_as_judged(solution.x).gradient[j]) > level &&
          objective_.lift_caps(j)) {
        return true;
      }
    }
    return false;
  }

  bool has_collapsed(const Solution& solution, double least_scale, double small_scale) {
    if (!solution.converged()) return objective_.row_scales(solution.x).minCoeff() < small_scale;
    // With just enough rows on the fit, the likelihood levels off as the scale goes to 0.
    const Index scale = objective_.coefficients();
    return solution.scale < least_scale ||
           (solution.scale < small_scale &&
            std::ranges::count(undetermined(objective_, solution.x, scale), scale) > 0);
  }

  Attempt run(std::vector<double> x) {
    const double first_scale = objective_.scale(x);
    widen_scale(x);
    const std::span<const double> coefficients(x.data(), objective_.coefficients());
    const double rounding = objective_.model().rounding(coefficients, first_scale);
    least_rounding_ = std::min(least_rounding_, rounding);
    const double least_scale = std::min(1e3 * rounding, 1e-4 * first_scale);
    objective_.begin_attempt(least_scale, [&](std::span<const double> reached) {
      return basin_ && basin_->holds(objective_, reached);
    });
    Attempt attempt{run_solver(objective_, solver_, std::move(x))};
    Solution& solution = attempt.solution;
    if (lift_caps(solution)) solution = run_solver(objective_, solver_, std::move(solution.x));
    objective_.forget_futility();
    solution.scale = objective_.scale(solution.x);
    if (has_collapsed(solution, least_scale, 1e-4 * first_scale)) {
      solution.ending = Ending::collapsed;
    }
    // Coefficients that began at a fill value, or ran off to one, leave the other rows' residuals
    // no digits.
    const double lost = objective_.model().rounding(
        std::span(solution.x).first(objective_.coefficients()), solution.scale);
    if (solution.converged() && lost > std::max(1e-3 * solution.scale, 1e3 * least_rounding_)) {
      solution.ending = Ending::stalled;
    }
    attempt.interior = solution.converged() && undetermined_shapes(objective_, solution.x).empty();
    for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
      attempt.interior &= !objective_.is_at_bound(solution.x, j);
    }
    evaluate_solution(objective_, solution);
    return attempt;
  }

  Objective& objective_;
  const Solver& solver_;
  std::optional<Attempt> best_;
  std::optional<Basin> basin_;        // Of best_.
  double least_rounding_ = infinity;  // At any of the starts.
  double least_ = infinity;           // Of the objectives that converged.
};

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

std::vector<double> skewed_the_other_way(const Objective& objective, std::vector<double> x,
                                         const Solution& best) {
  for (Index j = objective.layout().first_shape(); j < objective.size(); ++j) {
    x[j] = std::copysign(2, -best.x[j]);
  }
  return x;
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
  search.try_from(has_pilot ? piloted(objective, solver, first) : x);
  if (!has_pilot && (few || starts.disagree || may_have_rival_shapes(objective, search, first)))
    search.try_other_shapes(x);
  if (may_anneal && !traits.convex && first.scale > 3 * objective.scale(x)) {
    search.try_from(annealed(objective, solver, x, first.scale));
  }
  if (few && !objective.layout().shapes.empty()) {
    if (!search.found_interior() && objective.layout().scales > 1) search.try_holding_shapes(x);
    if (!traits.symmetric)
      search.try_holding_shapes(skewed_the_other_way(objective, x, search.best()));
  }
  for (std::size_t k = 1; k < starts.candidates.size() && !traits.convex &&
                          (few || starts.disagree || starts.are_rivals);
       ++k) {
    search.try_from(objective.parameters(starts.candidates[k].x, starts.candidates[k].scale));
  }
  Solution best = search.finish();
  evaluate_solution(objective, best);
  return best;
}

}  // namespace mest
