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
  /// A probe from a rough fit steers the search, but cannot be trusted to bracket the root. It
  /// is `clear` if its excess is far more than the roughness could explain.
  double next(Probe probe, bool trusted, bool clear) {
    if (trusted) (probe.excess > 0 ? low_ : high_) = probe.scale;
    double guess = probe.scale + probe.excess;
    const double slope = (probe.excess - last_.excess) / (probe.scale - last_.scale);
    if (last_.scale > 0 && slope < 0 && (trusted || clear || std::abs(slope + 1) < 0.5)) {
      guess = probe.scale - (probe.excess / slope);
    } else if (last_.scale > 0 && trusted && slope >= 0) {
      guess = probe.scale * (probe.excess > 0 ? 2 : 0.5);
    }
    const bool slow =
        trusted && last_.scale > 0 && std::abs(probe.excess) > 0.5 * std::abs(last_.excess);
    last_ = probe;
    const bool bracketed = low_ > 0 && high_ < infinity;
    if (bracketed && (slow || !(guess > low_ && guess < high_))) return std::sqrt(low_ * high_);
    return std::clamp(guess, probe.scale / 100, (probe.scale + std::abs(probe.excess)) * 100);
  }

  [[nodiscard]] double bracket() const { return high_ - low_; }

 private:
  double low_ = 0;
  double high_ = infinity;
  Probe last_;
};

// The last pass shows where a rough fit was heading, at no further cost.
std::vector<double> heading(Objective& objective, const Solution& rough) {
  std::vector<double> x = rough.x;
  const Evaluation& at = objective.evaluate(x, Curvature::none);
  const double curvature = objective.moments().psi_slope / square(rough.scale);
  if (objective.judged_curvature() == Curvature::pooled && curvature > 0) {
    view(x) -= view(at.gradient) / curvature;
  }
  return x;
}

Solution seek_fixed_point(Objective& objective, const Solver& solver, const Start& start) {
  constexpr int rough_rounds = 7;
  constexpr int most_rounds = 200;
  const double tolerance = objective.tolerance();
  // A typical response is about 1 here. A fill value may have made the first scale far more.
  const double negligible = epsilon * std::min(start.scale, 1.0);
  Solution solution;
  std::vector<double> last_optimum;
  double last_scale = 0;
  std::vector<double> x = to_std(start.x);
  RootSearch search;
  double scale = start.scale;
  // While the scale is far off, a precise fit would be wasted.
  double roughness = std::max(tolerance, 1e-2);
  // A prediction that comes this much nearer is as good as a step of the solver's, and saves it a
  // pass. A solver that the user named takes every step itself.
  const double headway = objective.options().solver == "auto" ? 0.04 : 0;
  for (int round = 0; round < most_rounds; ++round) {
    objective.set_scale(scale);
    objective.set_tolerance(roughness);
    solution = run_solver(objective, solver, x);
    objective.set_tolerance(tolerance);
    evaluate_solution(objective, solution);
    if (!solution.converged()) return solution;

    const bool precise = roughness == tolerance ||
                         (solution.distance <= tolerance && objective.loss().traits().smooth);
    const double median = scale * objective.residual_quantile(0.5);
    const double exact = std::max(objective.model().exactness(solution.x), negligible);
    // On its way to 0, the scale can shrink by less than rounding at each round.
    const bool vanishing = precise && median <= 1e3 * exact &&
                           median <= 1e-9 * scale * objective.residual_quantile(0.8);
    if (vanishing || (median <= exact && (precise || scale <= 100 * exact))) {
      return exact_solution(objective, std::move(solution.x));
    }
    const double excess = (median / normal_quartile) - scale;
    const double resolution =
        (tolerance * scale) + (4 * objective.model().rounding(solution.x, scale));
    if (precise && std::abs(excess) <= resolution) return solution;
    const double next =
        search.next({scale, excess}, precise, std::abs(excess) > 1e3 * solution.distance * scale);
    // The fit's own tolerance can leave a small jump where the root is.
    if (precise && search.bracket() <= resolution && std::abs(excess) <= 100 * resolution)
      return solution;

    // The coefficients move nearly in step with the scale, so the last two fits predict the next.
    std::vector<double> optimum = precise ? solution.x : heading(objective, solution);
    x = optimum;
    const double share = (next - scale) / (scale - std::exchange(last_scale, scale));
    if (round > 1 && std::abs(share) < 2) view(x) += share * (view(optimum) - view(last_optimum));
    last_optimum = std::move(optimum);
    const double needed = std::max(1e-4 * std::abs(excess) / scale, headway * solution.distance);
    roughness = round + 1 < rough_rounds ? std::clamp(needed, tolerance, roughness) : tolerance;
    scale = next;
  }
  solution.ending = Ending::no_fixed_point;
  return solution;
}

}  // namespace

Solution solve_at_median_scale(Objective& objective, const Solver& solver, const Starts& starts) {
  Solution solution = seek_fixed_point(objective, solver, starts.candidates.front());
  // Among few rows, one huge response can draw the whole fit farther than a solver can follow.
  // Least squares is already there.
  for (const Start& other : std::span(starts.candidates).subspan(1)) {
    if (solution.ending != Ending::stalled) break;
    objective.begin_attempt(0);
    if (Solution again = seek_fixed_point(objective, solver, other); again.converged())
      return again;
    objective.set_scale(solution.scale);
    evaluate_solution(objective, solution);
  }
  return solution;
}

}  // namespace mest
