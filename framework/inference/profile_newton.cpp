#include "framework/inference/profile_newton.hpp"

namespace mest {
namespace {

constexpr int most_steps = 4;
// A last step this short, in standard errors and in the log scale or a mapped shape, leaves an
// error of the order of its cube.
constexpr double short_step = 0.25;
// A longer correction shows a likelihood so bent that its contour may have several lobes.
constexpr double long_step = 0.6;
constexpr double largest_joint_step = 1.5;

}  // namespace

ContourNewton::ContourNewton(Objective& fitted, const Solution& best, double critical_root)
    : objective_(fitted.statement(), options_),
      best_(best),
      contour_(best.objective + (square(critical_root) / 2)),
      at_best_(quadratic_at(fitted, best.x)) {
  objective_.set_scale(best.scale);
}

std::optional<ContourNewton::Quadratic> ContourNewton::quadratic_at(Objective& objective,
                                                                    std::span<const double> x) {
  const Evaluation& at = objective.evaluate(x, Curvature::exact);
  if (at.objective == infinity) return std::nullopt;
  const auto& [free, factor] = objective.free_hessian();
  if (!factor) return std::nullopt;
  return Quadratic{free, *factor, factor->forward(entries_at(at.gradient, free)), at.objective};
}

std::optional<double> ContourNewton::reach(const Vector& direction) {
  std::vector<double> x = best_.x;
  std::optional<Quadratic> here = at_best_;
  for (int steps = 0; here && steps < most_steps; ++steps) {
    const auto& [free, factor, slope, objective] = *here;
    // The quadratic's contour is a sphere round -slope.
    const double radius = std::sqrt((2 * (contour_ - objective)) + slope.squaredNorm());
    const Vector outwards = factor.forward(entries_at(span_of(direction), free));
    const Vector whitened = (radius / outwards.norm()) * outwards - slope;
    const Vector step = factor.backward(whitened);
    const double joint =
        step.tail(step.size() - objective_.coefficients()).lpNorm<Eigen::Infinity>();
    const double length = std::max(whitened.norm() / std::min(radius, 1.0), joint);
    if (!step.allFinite() || joint > largest_joint_step || (steps > 0 && length > long_step)) break;
    for (Index k = 0; k < step.size(); ++k) {
      if (x[free[k]] += step[k]; objective_.is_at_bound(x, free[k])) return std::nullopt;
    }
    if (steps > 0 && length <= short_step) {
      const double rise = direction.dot(view(x) - view(best_.x));
      return rise > 0 ? std::optional(rise) : std::nullopt;
    }
    here = quadratic_at(objective_, x);
  }
  return std::nullopt;
}

}  // namespace mest
