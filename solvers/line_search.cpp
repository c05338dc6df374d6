#include "solvers/line_search.hpp"

#include "framework/problem/objective.hpp"
#include "solvers/path.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double sufficient_decrease = 1e-4;
constexpr double flat_enough = 0.7;
constexpr int most_trials = 80;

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
