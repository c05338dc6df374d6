#include "solvers/line_search.hpp"

#include "framework/problem/objective.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double sufficient_decrease = 1e-4;
constexpr double flat_enough = 0.7;
constexpr int most_trials = 80;
// No first trial changes the log scale or a mapped shape by more than this.
constexpr double largest_joint_step = 1.5;
// A wall that hardens faster than this runs into rows that it did not feel.
constexpr double largest_hardening = 0.6;

struct Trial {
  double length = 0;
  double change = 0;
  double slope = 0;
};

// A trial between one that still descends and one that went too far.
double interpolate(const Trial& low, const Trial& high, double least_share, bool smooth) {
  const double span = high.length - low.length;
  if (!std::isfinite(high.change)) return low.length + (0.2 * span);
  const double rise = ((high.change - low.change) / span) - low.slope;
  // Where the two tangents meet is the kink, if there is one; the secant suits a parabola.
  const double kink = 1 - (rise / (high.slope - low.slope));
  double share = -low.slope / (2 * rise);
  if (high.slope > 0) {
    const double secant = low.slope / (low.slope - high.slope);
    share = std::abs(kink - 0.5) < 0.1 ? secant : kink;
    // With no kink, it is a parabola that begins part of the way along.
    if (smooth && kink > 0.6) share = std::lerp((2 * kink) - 1, 1.0, secant);
  }
  // A loss that grows exponentially puts the tangents' meeting at the far end.
  if (high.slope > -1e3 * low.slope) share = std::min(share, 0.5);
  return low.length + (span * (std::isfinite(share) ? std::clamp(share, least_share, 0.9) : 0.5));
}

// Where the steps along a direction lead. A shape that is hardening a wall approaches its limit as
// exp(-|t|), and the other parameters keep in step with that, so there the path bends.
class Path {
 public:
  Path(const Problem& problem, std::span<const double> x, const Evaluation& here,
       const Vector& direction)
      : x_(x),
        direction_(direction),
        lower_(problem.lower_bounds()),
        upper_(problem.upper_bounds()) {
    for (Index j = problem.coefficients(); j < direction.size(); ++j) {
      const double speed = std::abs(direction[j]);
      if (speed == 0) continue;
      // A little past the bound, so that clamping lands exactly on it.
      double room = 1.000001 * std::abs((direction[j] > 0 ? upper_ : lower_)[j] - x[j]);
      if (room < infinity && std::abs(x[j]) > 2 && x[j] * direction[j] > 0 && here.unevenness > 2) {
        hardening_.push_back(j);
        room = -std::expm1(-std::min(room, largest_hardening));
      }
      longest_ = std::min(longest_, room / speed);
      first_ = std::min(first_, largest_joint_step / speed);
    }
    // A redescending loss is to stay in the valley in which it starts.
    if (problem.loss().traits().robust && !problem.loss().traits().convex)
      longest_ = std::min(longest_, largest_redescending_step * here.units[0] / direction.norm());
    if (problem.size() > problem.coefficients()) longest_ = std::min(longest_, 4 * first_);
  }

  [[nodiscard]] double first() const { return first_; }
  [[nodiscard]] double longest() const { return longest_; }

  void go(double length, std::vector<double>& to) const {
    view(to) = view(x_) + length * direction_;
    for (const Index j : hardening_)
      to[j] = x_[j] + std::copysign(std::log1p(-share_of_way(j, length)), x_[j]);
    view(to) = view(to).cwiseMax(view(lower_)).cwiseMin(view(upper_));
  }

  [[nodiscard]] double slope(double length, const Evaluation& there) const {
    double sum = view(there.gradient).dot(direction_);
    for (const Index j : hardening_)
      sum += there.gradient[j] * direction_[j] * ((1 / (1 - share_of_way(j, length))) - 1);
    return sum;
  }

 private:
  [[nodiscard]] double share_of_way(Index j, double length) const {
    return length * std::abs(direction_[j]);
  }

  std::span<const double> x_;
  const Vector& direction_;
  std::span<const double> lower_;
  std::span<const double> upper_;
  std::vector<Index> hardening_;
  double first_ = 1;
  double longest_ = infinity;
};

}  // namespace

std::optional<Step> search_line(Problem& problem, std::span<const double> x, const Evaluation& here,
                                const Vector& direction, Curvature curvature, Demand demand) {
  const Path path(problem, x, here, direction);
  double length = path.first();
  const bool dear = problem.coefficients() > 24 && curvature != Curvature::pooled;
  const Trial start{0, 0, path.slope(0, here)};
  Trial low = start;
  std::optional<Trial> high;
  std::optional<Step> best;
  double least_share = 1e-3;
  std::vector<double> trial_x(x.size());
  for (int trials = 0; trials < most_trials; ++trials) {
    length = std::min(length, path.longest());
    path.go(length, trial_x);
    if (std::ranges::equal(trial_x, best ? std::span<const double>(best->x) : x)) break;
    const Evaluation& there =
        problem.evaluate(trial_x, trials > 0 && dear ? Curvature::none : curvature);
    const Trial trial{length, objective_change(here, there, view(trial_x) - view(x)),
                      path.slope(length, there)};
    // Past a kink the trapezoid rule misleads, but a slope that is still downhill does not.
    const bool decreased = trial.change <= sufficient_decrease * length * start.slope;
    const bool flat =
        demand == Demand::decrease || std::abs(trial.slope) <= -flat_enough * start.slope;
    if (decreased && (flat || (trial.slope < 0 && length == path.longest()))) {
      return Step{std::move(trial_x), length, trials + 1};
    }
    if (decreased && trial.slope < 0) {
      low = trial;
      // A wall's slope says nothing of where its foot is, and would have the trials creep up to it.
      if (high) least_share = std::min(8 * least_share, 0.5);
      best = Step{trial_x, length, most_trials};
    } else {
      high = trial;
    }
    length =
        high ? interpolate(low, *high, least_share, problem.loss().traits().smooth) : 4 * length;
  }
  return best;
}

}  // namespace mest
