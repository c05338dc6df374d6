// Alternating a fit with an update of the scale can cycle for ever. So this finds the root of
// excess(scale) = median|r(scale)| / 0.6745 - scale, by secants within a bracket.
#include "framework/estimation/scale_rules.hpp"

#include <algorithm>

namespace mest {
namespace {

struct Probe {
  double scale = 0;
  double excess = 0;
};

class RootSearch {
 public:
  double next(Probe probe) {
    (probe.excess > 0 ? low_ : high_) = probe.scale;
    double guess = probe.scale + probe.excess;
    if (last_.scale > 0) {
      const double slope = (probe.excess - last_.excess) / (probe.scale - last_.scale);
      guess = slope < 0 ? probe.scale - (probe.excess / slope) : probe.scale * (probe.excess > 0 ? 2 : 0.5);
    }
    const bool slow = last_.scale > 0 && std::abs(probe.excess) > 0.5 * std::abs(last_.excess);
    last_ = probe;
    const bool bracketed = low_ > 0 && high_ < infinity;
    if (bracketed && (slow || !(guess > low_ && guess < high_))) return std::sqrt(low_ * high_);
    return std::max(guess, probe.scale / 100);
  }

  [[nodiscard]] double bracket() const { return high_ - low_; }

 private:
  double low_ = 0;
  double high_ = infinity;
  Probe last_;
};

}  // namespace

Solution solve_at_median_scale(Objective& objective, const Solver& solver, const Start& start) {
  constexpr int rough_rounds = 4;
  constexpr int most_rounds = 200;
  const double tolerance = objective.tolerance();
  Solution solution{.x = to_std(start.x)};
  RootSearch search;
  double scale = start.scale;
  // While the scale is far off, so that a precise fit would be wasted, rough fits update it.
  double roughness = std::max(tolerance, 1e-3);
  for (int round = 0; round < most_rounds; ++round) {
    objective.set_scale(scale);
    objective.set_tolerance(roughness);
    solution = run_solver(objective, solver, std::move(solution.x));
    objective.set_tolerance(tolerance);
    evaluate_solution(objective, solution);
    if (!solution.converged()) return solution;

    const double median = scale * objective.residual_quantile(0.5);
    const double exact = std::max(objective.model().exactness(solution.x), epsilon * start.scale);
    if (median <= exact && (roughness == tolerance || scale <= 100 * exact)) {
      return exact_solution(objective, std::move(solution.x));
    }
    const double excess = (median / normal_quartile) - scale;
    if (roughness > tolerance) {
      roughness = round + 1 < rough_rounds ? std::clamp(1e-3 * std::abs(excess) / scale, tolerance, roughness)
                                           : tolerance;
      scale = std::max(scale + excess, scale / 100);
      continue;
    }
    const double resolution = (tolerance * scale) + (4 * objective.model().rounding(solution.x, scale));
    const double next = search.next({scale, excess});
    if (std::abs(excess) <= resolution) return solution;
    // The fit's own tolerance can leave a small jump where the root is.
    if (search.bracket() <= resolution && std::abs(excess) <= 100 * resolution) return solution;
    scale = next;
  }
  solution.ending = Ending::no_fixed_point;
  return solution;
}

}  // namespace mest
