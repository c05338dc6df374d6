#include "solvers/descent.hpp"

#include "framework/problem/objective.hpp"
#include "solvers/frugality.hpp"
#include "solvers/line_search.hpp"
#include "solvers/local_metric.hpp"

namespace mest {
namespace {

// What the last steps showed of the curvature, beyond what the metric has.
class Secants {
 public:
  void clear() { pairs_.clear(); }
  [[nodiscard]] bool empty() const { return pairs_.empty(); }

  void add(Vector step, Vector gradient_change) {
    const double curvature = step.dot(gradient_change);
    if (!(curvature > 0)) return;
    if (pairs_.size() == memory) pairs_.erase(pairs_.begin());
    pairs_.push_back({std::move(step), std::move(gradient_change), curvature});
  }

  [[nodiscard]] Vector direction(const LocalMetric& metric, Vector gradient) const {
    std::array<double, memory> shares{};
    for (std::size_t k = pairs_.size(); k-- > 0;) {
      shares[k] = pairs_[k].step.dot(gradient) / pairs_[k].curvature;
      gradient -= shares[k] * pairs_[k].change;
    }
    Vector uphill = metric.solve(gradient);
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      uphill += (shares[k] - pairs_[k].change.dot(uphill) / pairs_[k].curvature) * pairs_[k].step;
    }
    uphill *= -1;
    return uphill;
  }

 private:
  static constexpr std::size_t memory = 12;
  struct Pair {
    Vector step;
    Vector change;
    double curvature;
  };
  std::vector<Pair> pairs_;
};

// A pooled Hessian does if the curvature has changed along the step by more than it misses.
bool outdates_secants(const Problem& problem, Curvature fresh, const Vector& step,
                      double distance) {
  if (fresh != Curvature::pooled) return is_hessian(fresh);
  return std::max(distance, joint_size(problem, step) / 2) >
         std::clamp(pooling_error(problem), 0.03, 0.2);
}

bool frees_the_same(const Problem& problem, std::span<const double> x, const Evaluation& at,
                    const LocalMetric& metric) {
  return problem.size() == problem.coefficients() ||
         free_parameters(problem, x, at) == metric.free();
}

// Along a ridge on which the likelihood is flat, steps can go on for ever and gain nothing.
class Patience {
 public:
  explicit Patience(bool smooth) : smooth_(smooth) {}

  bool lasts(const Evaluation& at, double distance, double goal) {
    if (distance <= at.distance_rounding + (1e-4 * goal)) ++tiny_steps_;
    const bool gained =
        at.objective < objective_ - at.objective_rounding || distance < distance_ / 2;
    if (gained) {
      objective_ = at.objective;
      distance_ = distance;
      idle_steps_ = 0;
    }
    // Newton's own step on a smooth loss has less excuse.
    idle_steps_ += smooth_ && at.curvature == Curvature::exact ? 6 : 1;
    return idle_steps_ <= most_idle_steps && tiny_steps_ <= most_tiny_steps;
  }

 private:
  static constexpr int most_idle_steps = 40;
  static constexpr int most_tiny_steps = 8;
  bool smooth_;
  double objective_ = infinity;
  double distance_ = infinity;
  int idle_steps_ = 0;
  int tiny_steps_ = 0;
};

}  // namespace

bool descend(Problem& problem, std::vector<double>& x, Metric metric, double rough) {
  Patience patience(problem.loss().traits().smooth);
  Frugality frugality(problem, metric == Metric::reweighted);
  Evaluation here = problem.evaluate(x, frugality.fresh());
  if (here.objective == infinity) return false;
  LocalMetric local(problem, x, here);
  Secants secants;
  while (true) {
    const Vector direction = secants.direction(local, view(here.gradient));
    const double squared_decrement = -view(here.gradient).dot(direction);
    const double caution = frugality.caution(here.curvature, rough == 0);
    if (has_arrived(problem, x, here, square(caution) * std::abs(squared_decrement), rough))
      return true;

    const double distance = std::sqrt(squared_decrement / here.information);
    const double goal = rough > 0 ? rough : problem.tolerance();
    if (!patience.lasts(here, distance, goal)) return true;
    Curvature wanted = frugality.next(here, direction, distance, goal, rough == 0);
    std::optional<Step> step;
    if (squared_decrement > 0) step = search_line(problem, x, here, direction, wanted);
    if (!step) {
      frugality.distrust();
      if (secants.empty() && here.curvature == frugality.fresh()) return true;
      secants.clear();
      here = problem.evaluate(x, frugality.fresh());
      local = LocalMetric(problem, x, here);
      continue;
    }

    wanted = frugality.after(*step, local.is_pooled()).value_or(wanted);
    Vector move = view(step->x) - view(x);
    const Evaluation* there = &problem.evaluate(step->x, wanted);
    const bool same_bounds = frees_the_same(problem, step->x, *there, local);
    if (!same_bounds && there->curvature == Curvature::none) {
      there = &problem.evaluate(step->x, frugality.fresh());
    }
    if (there->curvature != Curvature::none) local = LocalMetric(problem, step->x, *there);
    if (!same_bounds || outdates_secants(problem, there->curvature, move, distance)) {
      secants.clear();
    } else {
      secants.add(std::move(move), view(there->gradient) - view(here.gradient));
    }
    x = std::move(step->x);
    here = *there;
    if (!problem.report_iteration(x)) return false;
    if (rough > 0 && here.kink_has_gone) return true;
  }
}

}  // namespace mest
