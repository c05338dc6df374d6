// The part of a Search that deals with the limits of the shapes.
#include "framework/estimation/maxima.hpp"

#include <algorithm>
#include <ranges>

namespace mest {

Solution Search::finish(const std::vector<double>& start) {
  trails_.clear();
  hopeless_scale_ = 0;
  Attempt best = settled(*best_);
  if (const std::optional<Attempt> limit = limit_that_beats(best.peak, start)) {
    least_ = std::min(least_, limit->solution.objective);
    const bool is_beaten = best_broad_ && best_broad_->beats(*limit);
    for (Index j = 0; j < objective_.size() && is_beaten; ++j) objective_.release(j);
    best = settled(is_beaten ? *best_broad_ : *limit);
  }
  best.solution.limit_is_higher = best.interior && least_ < best.solution.objective - 2;
  best.solution.drawn_to_wild_rows = drawn_;
  return std::move(best.solution);
}

Search::Attempt Search::settled(Attempt attempt) {
  attempt = moved_to_limits(std::move(attempt));
  if (!attempt.levelled) return attempt;
  // The plateau led to no limit, so it must be crossed step by step.
  return moved_to_limits(run(std::move(attempt.solution.x), false));
}

// Holds a shape where x has it. It stays held if the objective there is no more than `most`, and
// `accept` has no objection.
std::optional<Search::Attempt> Search::try_limit(
    std::vector<double> x, Index shape, double most,
    const std::function<bool(const Attempt&)>& accept) {
  objective_.pin(shape, x[shape]);
  Attempt limit = run(std::move(x), true, most);
  if (limit.arrived() && limit.solution.objective <= most && (!accept || accept(limit)))
    return limit;
  objective_.release(shape);
  return std::nullopt;
}

std::optional<Search::Attempt> Search::limit_that_beats(const Peak& peak,
                                                        const std::vector<double>& start) {
  if (!peak.rests_on_few_rows) return std::nullopt;
  for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
    if (objective_.is_pinned(j)) continue;
    for (const double bound : {objective_.lower_bounds()[j], objective_.upper_bounds()[j]}) {
      std::vector<double> x = within_bounds(objective_, view(start));
      x[j] = bound;
      const auto exposes = [&](const Attempt& limit) { return peak.is_spike_beside(limit.peak); };
      if (auto limit = try_limit(std::move(x), j, infinity, exposes)) return limit;
    }
  }
  return std::nullopt;
}

Search::Attempt Search::moved_to_limits(Attempt attempt) {
  if (attempt.interior || !(attempt.arrived() || attempt.solution.ending == Ending::stalled))
    return attempt;
  // The shape that has gone farthest comes first, since its limit may leave the others no role.
  const std::vector<double> start = attempt.solution.x;
  auto shapes = std::views::iota(objective_.layout().first_shape(), objective_.size()) |
                std::ranges::to<std::vector>();
  std::ranges::stable_sort(shapes, {}, [&](Index j) { return -std::abs(start[j]); });
  for (const Index j : shapes) {
    const Solution& from = attempt.solution;
    if (objective_.is_pinned(j)) continue;
    if (!attempt.levelled && !std::ranges::contains(undetermined(objective_, from.x, j), j))
      continue;
    const double lowest = objective_.lower_bounds()[j];
    const double highest = objective_.upper_bounds()[j];
    for (const double bound :
         from.x[j] < 0 ? std::array{lowest, highest} : std::array{highest, lowest}) {
      std::vector<double> x = from.x;
      x[j] = bound;
      // A shape that is flat near its middle may only be at an inflection, far from any limit.
      if (std::abs(from.x[j]) < 1 && is_hopeless(objective_, x)) continue;
      const double no_worse = from.objective + (1e-9 * real(objective_.rows()));
      if (auto limit = try_limit(std::move(x), j, no_worse)) {
        attempt = std::move(*limit);
        break;
      }
    }
  }
  return attempt;
}

// A cap stands for a limit only if the likelihood has levelled off there.
bool Search::lift_caps(const Solution& solution) {
  const double level = std::max(0.05, 1e-4 * real(objective_.rows()));
  for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j) {
    const bool capped = objective_.is_at_bound(solution.x, j) && !objective_.is_pinned(j);
    if (capped && std::abs(objective_.evaluate_as_judged(solution.x).gradient[j]) > level &&
        objective_.lift_caps(j)) {
      return true;
    }
  }
  return false;
}

}  // namespace mest
