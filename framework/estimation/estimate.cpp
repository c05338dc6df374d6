// A linear model is solved once. A curve is solved in coordinates that are anchored near its
// optimum, and then anchored at the answer itself, where it is judged again and its errors are
// found.
#include "framework/estimation/curve_start.hpp"
#include "framework/estimation/estimator.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr Index approach_rows = 2000;
constexpr int most_anchors = 12;

// By which two fits of one regression compare, in the units of a log-likelihood.
double cost_of(const Estimation& found) {
  const auto& [estimator, solution] = found;
  if (!solution.converged()) return infinity;
  if (solution.ending == Ending::exact) return std::numeric_limits<double>::lowest();
  if (!estimator->objective().loss().traits().robust || estimator->scale_is_known())
    return solution.objective;
  return real(estimator->model().rows()) * std::log(solution.scale * estimator->model().unit());
}

class CurveFit {
 public:
  CurveFit(Regression regression, const std::shared_ptr<const RowSet>& rows, const Loss& loss,
           const Options& options)
      : regression_(std::move(regression)), rows_(rows), loss_(loss), options_(options) {}

  std::optional<Estimation> run() {
    const Vector start = usable_start();
    const Curve& curve = *regression_.curve;
    Vector near;
    for (const Index sample : {approach_rows, rows_->size}) {
      near = approach_curve(curve, start, *rows_, sample, loss_, options_.seed);
      if (anchor_at(near)) settle();
      if ((estimator_ && solution_.converged()) || rows_->size <= approach_rows) break;
    }
    if (!estimator_) return std::nullopt;
    Estimation best{std::move(estimator_), std::move(solution_)};
    // Least squares is meant to follow outliers, and a redescending loss began without them.
    const Traits& traits = loss_.traits();
    if (traits.quadratic || (traits.robust && !traits.convex)) return best;
    const auto rival = resistant_curve(curve, start, near, *rows_, approach_rows, options_.seed);
    if (!rival || !anchor_at(*rival)) return best;
    settle();
    Estimation other{std::move(estimator_), std::move(solution_)};
    return cost_of(other) < cost_of(best) - (1e-9 * std::abs(cost_of(other))) ? std::move(other)
                                                                              : std::move(best);
  }

 private:
  // A start of 0 often sits where every derivative vanishes or one is infinite; a nudge leaves it.
  [[nodiscard]] Vector usable_start() const {
    const Vector& start = regression_.start;
    if ((start.array() != 0).all()) return start;
    Regression probe = regression_;
    const auto sample = std::make_shared<RowSet>(curve_sample(*rows_, approach_rows));
    if (Estimator::create(probe, sample, loss_, options_)) return start;
    probe.start = (start.array() == 0).select(1e-3, start);
    return probe.start;
  }

  bool anchor_at(const Vector& parameters) {
    regression_.start = parameters;
    std::unique_ptr<Estimator> next = Estimator::create(regression_, rows_, loss_, options_);
    if (!next) return false;
    if (estimator_) next->objective().inherit(estimator_->objective());
    estimator_ = std::move(next);
    return true;
  }

  void settle() {
    solution_ = estimator_->solve();
    for (int anchors = 0; anchors < most_anchors && !estimator_->objective().out_of_iterations();
         ++anchors) {
      const Index size = estimator_->model().size();
      const double working_scale = estimator_->objective().scale(solution_.x);
      if (solution_.ending == Ending::collapsed ||
          !anchor_at(estimator_->model().coefficients(std::span(solution_.x).first(size)))) {
        return;
      }
      Objective& objective = estimator_->objective();
      objective.set_scale(working_scale);
      solution_.x.erase(solution_.x.begin(), solution_.x.begin() + size);
      solution_.x.insert(solution_.x.begin(), objective.coefficients(), 0);
      if (solution_.converged() && holds(objective)) return;
      const bool had_failed = !solution_.converged();
      const double before = solution_.objective;
      solution_ = estimator_->solve();
      if (had_failed && !solution_.converged() && !(solution_.objective < before)) return;
    }
    if (solution_.converged()) solution_.ending = Ending::stalled;
  }

  // Whether the solution passes in the new coordinates too, where a parameter may have come alive.
  bool holds(Objective& objective) {
    for (Index j = objective.layout().first_shape(); j < objective.size(); ++j) {
      if (objective.is_at_bound(solution_.x, j)) objective.pin(j, solution_.x[j]);
    }
    bool passed = solution_.ending == Ending::exact || objective.judge(solution_.x).converged;
    if (!passed) {  // Other coordinates measure a little differently.
      Solution polished = run_solver(objective, estimator_->solver(), solution_.x);
      const double moved = view(polished.x).head(objective.coefficients()).norm();
      passed = polished.converged() && moved <= 100 * options_.tolerance * solution_.scale;
      if (passed) solution_.x = std::move(polished.x);
    }
    for (Index j = 0; j < objective.size(); ++j) objective.release(j);
    objective.evaluate(solution_.x, Curvature::none);
    return passed;
  }

  Regression regression_;
  const std::shared_ptr<const RowSet>& rows_;
  const Loss& loss_;
  const Options& options_;
  std::unique_ptr<Estimator> estimator_;
  Solution solution_;
};

// An optimum may go through wild rows that had no part in the coordinates. Its curvature is then
// too lopsided there to be reached, or to be inverted.
bool needs_wild_rows(Estimator& estimator, const Solution& solution) {
  if (!estimator.model().basis().leaves_out_rows || solution.ending == Ending::exact) return false;
  if (!solution.converged() || solution.drawn_to_wild_rows) return true;
  Objective& objective = estimator.objective();
  return lopsidedness(objective, objective.evaluate_as_judged(solution.x)) > 1e9;
}

}  // namespace

std::optional<Estimation> estimate(const Regression& regression,
                                   const std::shared_ptr<const RowSet>& rows, const Loss& loss,
                                   const Options& options) {
  if (regression.curve) return CurveFit(regression, rows, loss, options).run();
  std::unique_ptr<Estimator> estimator = Estimator::create(regression, rows, loss, options);
  if (!estimator) return std::nullopt;
  Solution solution = estimator->solve();
  Estimation found{std::move(estimator), std::move(solution)};
  if (!needs_wild_rows(*found.estimator, found.solution)) return found;
  Regression whole = regression;
  whole.trusts_wild_rows = true;
  std::optional<Estimation> again = estimate(whole, rows, loss, options);
  return again && cost_of(*again) < cost_of(found) + 1e-3 ? std::move(*again) : std::move(found);
}

}  // namespace mest
