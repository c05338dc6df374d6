// Near a limit the objective is a s + b s^2, where s = exp(-|t|) and t is the mapped shape.
// Newton's steps in t lengthen from 1/2 to 1 if a > 0, when the limit is the optimum. If not, they
// shorten.
#include "solvers/leap.hpp"

#include "framework/problem/objective.hpp"

#include <cmath>
#include <utility>

namespace mest {

bool Leap::follow(Problem& problem, std::vector<double>& x, const Vector& step,
                  Curvature curvature) {
  const Index t = problem.size() - 1;
  // A second shape, a kink or a one-sided edge can each hide a maximum on the way.
  const Traits& traits = problem.loss().traits();
  const auto is_bounded = [&](Index j) { return std::isfinite(problem.upper_bounds()[j]); };
  if (tried_ || !traits.smooth || !traits.symmetric || t < problem.coefficients() || !is_bounded(t))
    return false;
  if (t > problem.coefficients() && is_bounded(t - 1)) return false;

  const double stride = x[t] > 0 ? step[t] : -step[t];
  const double before = std::exchange(last_stride_, stride);
  if (!(std::abs(x[t]) > 4.5 && before > 0.6 && stride > before && stride < 1.05)) return false;
  tried_ = true;
  // The other parameters move in step with s.
  std::vector<double> limit = to_std(view(x) + step / std::expm1(stride));
  limit[t] = (x[t] > 0 ? problem.upper_bounds() : problem.lower_bounds())[t];
  const double reached = problem.evaluate(x, Curvature::none).objective;
  if (!(problem.evaluate(limit, curvature).objective < reached)) return false;
  x = std::move(limit);
  return true;
}

}  // namespace mest
