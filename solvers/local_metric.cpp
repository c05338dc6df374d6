#include "solvers/local_metric.hpp"

#include "framework/problem/objective.hpp"

namespace mest {

LocalMetric::LocalMetric(const Problem& problem, std::span<const double> x, const Evaluation& at)
    : size_(problem.size()), free_(free_parameters(problem, x, at)) {
  factorise(problem, at);
  // A parameter at a bound also stays there if the others' pull would take it outside.
  const auto blocked = [&](const Vector& uphill, Index j) {
    return (x[j] <= problem.lower_bounds()[j] && uphill[j] > 0) ||
           (x[j] >= problem.upper_bounds()[j] && uphill[j] < 0);
  };
  while (size_ > problem.coefficients()) {
    const Vector uphill = solve(view(at.gradient));
    if (std::erase_if(free_, [&](Index j) { return blocked(uphill, j); }) == 0) break;
    factorise(problem, at);
  }
}

void LocalMetric::factorise(const Problem& problem, const Evaluation& at) {
  factor_.reset();
  if (at.curvature == Curvature::pooled && size_ == problem.coefficients() && at.hessian[0] > 0) {
    diagonal_root_.setConstant(std::ssize(free_), std::sqrt(at.hessian[0]));
    return;
  }
  // Twice the ridge that first works, so that the result is not nearly singular.
  factor_ = Cholesky::of(ridged_hessian(problem, at, free_, least_ridge));
  for (double ridge = 1e-9; !factor_ && ridge < 1e4; ridge *= 10) {
    if (Cholesky::of(ridged_hessian(problem, at, free_, ridge))) {
      factor_ = Cholesky::of(ridged_hessian(problem, at, free_, 2 * ridge));
    }
  }
  if (!factor_) diagonal_root_ = std::sqrt(real(problem.rows())) / view(at.units)(free_).array();
}

Vector LocalMetric::whiten_gradient(const Vector& gradient) const {
  if (factor_) return factor_->forward(entries_at(span_of(gradient), free_));
  return gradient(free_).cwiseQuotient(diagonal_root_);
}

Vector LocalMetric::unwhiten_step(const Vector& step) const {
  Vector whole = Vector::Zero(size_);
  whole(std::span(free_)) =
      factor_ ? factor_->backward(step) : Vector(step.cwiseQuotient(diagonal_root_));
  return whole;
}

bool has_arrived(Problem& problem, std::span<const double> x, const Evaluation& at,
                 double squared_decrement, double rough) {
  const double distance = std::sqrt(squared_decrement / at.information);
  if (!(distance <= (rough > 0 ? rough : problem.tolerance()) + at.distance_rounding)) return false;
  return rough > 0 || problem.judge(x).converged;
}

}  // namespace mest
