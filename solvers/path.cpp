#include "solvers/path.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

// The most that a first trial changes the log scale or a mapped shape.
constexpr double largest_joint_step = 1.5;
constexpr double largest_stride_to_limit = 3;
// A wall that hardens faster runs into rows that it did not feel.
constexpr double largest_hardening = 0.6;

bool is_shape(const Problem& problem, Index j) {
  return j >= problem.coefficients() && std::isfinite(problem.upper_bounds()[j]);
}

bool has_wall_or_kink(const Problem& problem, const Evaluation& at) {
  return problem.loss().traits().convex && at.unevenness > 2;
}

// A second shape, a kink or a one-sided edge can each hide a maximum on the way to a limit.
bool has_plain_limits(const Problem& problem) {
  const Traits& traits = problem.loss().traits();
  return traits.smooth && traits.symmetric && !is_shape(problem, problem.size() - 2);
}

}  // namespace

bool faces_wall(const Problem& problem, const Evaluation& at) {
  return has_wall_or_kink(problem, at) && (problem.loss().traits().smooth || at.kink_has_gone);
}

Path::Path(const Problem& problem, std::span<const double> x, const Evaluation& here,
           const Vector& direction)
    : problem_(problem), x_(x), direction_(direction) {
  const Traits& traits = problem.loss().traits();
  const bool is_sharp = has_wall_or_kink(problem, here);
  const bool is_plain = !is_sharp && has_plain_limits(problem);
  const double stride = faces_wall(problem, here) ? largest_hardening : largest_stride_to_limit;
  for (Index j = problem.coefficients(); j < direction.size(); ++j) {
    const double speed = std::abs(direction[j]);
    if (speed == 0) continue;
    const auto bounds = direction[j] > 0 ? problem.upper_bounds() : problem.lower_bounds();
    // A little past the bound, so that clamping lands exactly on it.
    double room = 1.000001 * std::abs(bounds[j] - x[j]);
    if (is_shape(problem, j) && (is_sharp || is_plain) && std::abs(x[j]) > (is_sharp ? 2 : 2.5)) {
      bent_.push_back(j);
      room = outwards(j) > 0 ? -std::expm1(-std::min(room, stride))
                             : std::expm1(std::min(room, largest_joint_step));
    }
    longest_ = std::min(longest_, room / speed);
    first_ = std::min(first_, largest_joint_step / speed);
  }
  // A redescending loss is to stay in the valley in which it starts.
  if (traits.robust && !traits.convex)
    longest_ = std::min(longest_, largest_redescending_step * here.units[0] / direction.norm());
  if (problem.size() > problem.coefficients()) longest_ = std::min(longest_, 4 * first_);

  // Newton's length for the bent path, along which the objective curves less.
  if (is_plain && !bent_.empty() && outwards(bent_[0]) > 0 && first_ == 1) {
    const Index t = bent_[0];
    const double relief = here.gradient[t] * direction[t] * outwards(t) / slope(0, here);
    first_ = 1 / (1 - std::clamp(relief, 0.0, 0.75));
  }
}

void Path::go(double length, std::vector<double>& to) const {
  view(to) = view(x_) + length * direction_;
  for (const Index j : bent_)
    to[j] = x_[j] - (std::copysign(1.0, x_[j]) * std::log1p(-length * outwards(j)));
  view(to) =
      view(to).cwiseMax(view(problem_.lower_bounds())).cwiseMin(view(problem_.upper_bounds()));
}

double Path::slope(double length, const Evaluation& there) const {
  double sum = view(there.gradient).dot(direction_);
  for (const Index j : bent_)
    sum += there.gradient[j] * direction_[j] * ((1 / (1 - (length * outwards(j)))) - 1);
  return sum;
}

}  // namespace mest
