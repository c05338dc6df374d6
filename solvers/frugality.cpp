#include "solvers/frugality.hpp"

#include "solvers/path.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mest {
namespace {

constexpr int most_rough = 3;

// With few rows for each column, cheap steps are poor ones, and may stray into another valley.
Index most_always_exact(const Problem& problem) {
  if (columns_per_row(problem) <= 0.05) return 10;
  return problem.loss().traits().convex ? 24 : 48;
}

double steps_to_go(double distance, double goal, double rate) {
  return rate < 1 ? std::log(goal / distance) / std::log(rate) : infinity;
}

// A Hessian that was exact at some distance from the optimum is wrong by about as much.
double rate_after_exact(double distance) { return std::min(2 * distance, 0.5); }

}  // namespace

double columns_per_row(const Problem& problem) {
  return real(problem.coefficients()) / real(problem.rows());
}

double pooling_error(const Problem& problem) { return 2 * std::sqrt(columns_per_row(problem)); }

double joint_size(const Problem& problem, const Vector& step) {
  return step.tail(step.size() - problem.coefficients()).lpNorm<Eigen::Infinity>();
}

Frugality::Frugality(const Problem& problem, bool reweighted)
    : problem_(problem),
      reweighted_(reweighted),
      exact_cost_(1 + (real(problem.coefficients()) / 40 * (1 + 4 * columns_per_row(problem)))),
      always_exact_(problem.coefficients() <= most_always_exact(problem) ||
                    problem.structure().nonlinear),
      rate_(std::min(pooling_error(problem), 0.5)) {}

Curvature Frugality::fresh() const {
  if (reweighted_) return Curvature::reweighted;
  if (always_exact_) return Curvature::exact;
  return pooling_ == Pooling::in_use ? Curvature::pooled : hessian();
}

// A descent that needs many may be one whose curvature spans more than the digits of a float.
Curvature Frugality::hessian() const {
  return bought_ <= most_rough ? Curvature::rough : Curvature::exact;
}

void Frugality::distrust() {
  if (std::exchange(pooling_, Pooling::misleading) != Pooling::in_use) bought_ = most_rough + 1;
}

std::optional<Curvature> Frugality::after(const Step& step, bool was_pooled) {
  spent_ += step.trials;
  // Rows that took no part in the coordinates can curve far more than all the others together.
  if (!was_pooled || step.trials <= 2 || step.length >= 0.02) return std::nullopt;
  distrust();
  return fresh();
}

double Frugality::caution(Curvature at_hand, bool judged) const {
  const bool dear = problem_.judged_curvature() == Curvature::exact && at_hand != Curvature::exact;
  return judged && dear && !always_exact_ ? 1 + std::min(8 * rate_, 3.0) : 1;
}

bool Frugality::exact_pays(double distance, double goal) const {
  // Far off it would soon be out of date, so there the cheap passes first get their money's worth.
  if (distance > 0.01 && spent_ < exact_cost_) return false;
  if (spent_ > 4 + 2 * exact_cost_ && rate_ > 0.5) return true;
  const double with_it = steps_to_go(distance, goal, std::min(rate_, rate_after_exact(distance)));
  return exact_cost_ - 1 + with_it < steps_to_go(distance, goal, rate_);
}

Curvature Frugality::next(const Evaluation& here, const Vector& step, double distance, double goal,
                          bool judged) {
  if (reweighted_ || always_exact_) return fresh();
  const double pooled_error = pooling_error(problem_) * here.unevenness;
  // A shape that is on its way sets the pace, and a pooled pass has all of its curvature.
  if (pooling_ != Pooling::misleading && pooled_error < 0.05 && joint_size(problem_, step) > 0.02) {
    last_distance_ = infinity;
    return Curvature::pooled;
  }
  const double last_rate = distance / std::exchange(last_distance_, distance);
  if (last_rate > 0) rate_ = std::sqrt(rate_ * last_rate);
  // Where it is cheap, the exact Hessian is the way out of any trouble. Beside a wall, it rests on
  // a few rows, which change at each step.
  const bool at_wall = problem_.size() > problem_.coefficients() + 1 &&
                       faces_wall(problem_, here) && pooled_error > 0.6;
  if (exact_cost_ < 4 && (at_wall || (last_rate > 0.6 && ++setbacks_ > 2))) {
    always_exact_ = true;
    return Curvature::exact;
  }
  const double expected = distance * rate_;
  // To guess too soon that this is the last step wastes a Hessian.
  if (judged && 2 * expected * caution(Curvature::none, judged) < goal)
    return problem_.judged_curvature();
  if (exact_pays(expected, goal)) {
    pooling_ = std::max(pooling_, Pooling::outgrown);
    spent_ = 0;
    rate_ = std::min(rate_, rate_after_exact(expected));
    last_distance_ = infinity;
    ++bought_;
    return hessian();
  }
  return pooling_ == Pooling::in_use && (last_rate > 0.4 || distance > 0.03) ? Curvature::pooled
                                                                             : Curvature::none;
}

}  // namespace mest
