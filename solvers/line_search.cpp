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

struct Lengths {
  double first;
  double longest;
};

Lengths lengths_of(const Problem& problem, std::span<const double> x, const Evaluation& here,
                   const Vector& direction) {
  const auto lower = view(problem.lower_bounds());
  const auto upper = view(problem.upper_bounds());
  double longest = infinity;
  double length = 1;
  for (Index j = problem.coefficients(); j < direction.size(); ++j) {
    if (direction[j] == 0) continue;
    // A little past the bound, so that clamping lands exactly on it.
    longest =
        std::min(longest, 1.000001 * ((direction[j] > 0 ? upper : lower)[j] - x[j]) / direction[j]);
    length = std::min(length, largest_joint_step / std::abs(direction[j]));
  }
  // A redescending loss is to stay in the valley in which it starts.
  const bool redescending = problem.loss().traits().robust && !problem.loss().traits().convex;
  if (redescending)
    longest = std::min(longest, largest_redescending_step * here.units[0] / direction.norm());
  const double reach = 4 * length;
  if (problem.size() > problem.coefficients()) longest = std::min(longest, reach);
  return {length, longest};
}

}  // namespace

std::optional<Step> search_line(Problem& problem, std::span<const double> x, const Evaluation& here,
                                const Vector& direction, Curvature curvature, Demand demand) {
  const auto lower = view(problem.lower_bounds());
  const auto upper = view(problem.upper_bounds());
  auto [length, longest] = lengths_of(problem, x, here, direction);
  const bool dear = problem.coefficients() > 24 && curvature != Curvature::pooled;
  const Trial start{0, 0, view(here.gradient).dot(direction)};
  Trial low = start;
  std::optional<Trial> high;
  std::optional<Step> best;
  double least_share = 1e-3;
  std::vector<double> trial_x(x.size());
  for (int trials = 0; trials < most_trials; ++trials) {
    length = std::min(length, longest);
    view(trial_x) = (view(x) + length * direction).cwiseMax(lower).cwiseMin(upper);
    if (std::ranges::equal(trial_x, best ? std::span<const double>(best->x) : x)) break;
    const Evaluation& there =
        problem.evaluate(trial_x, trials > 0 && dear ? Curvature::none : curvature);
    const Trial trial{length, objective_change(here, there, view(trial_x) - view(x)),
                      view(there.gradient).dot(direction)};
    // Past a kink the trapezoid rule misleads, but a slope that is still downhill does not.
    const bool decreased = trial.change <= sufficient_decrease * length * start.slope;
    const bool flat =
        demand == Demand::decrease || std::abs(trial.slope) <= -flat_enough * start.slope;
    if (decreased && (flat || (trial.slope < 0 && length == longest))) {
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
