#include "solvers/local_metric.hpp"

#include "framework/problem/objective.hpp"

#include <algorithm>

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
  if (factorise(problem, at, least_ridge)) return;
  // Twice the ridge that first works, so that the result is not nearly singular.
  for (double ridge = 1e-9; ridge < 1e4; ridge *= 10) {
    if (factorise(problem, at, ridge) && factorise(problem, at, 2 * ridge)) return;
  }
  diagonal_root_ = std::sqrt(real(problem.rows())) / entries_at(at.units, free_).array();
  coupling_.resize(diagonal_root_.size(), 0);
  factor_ = Cholesky::of({});
}

bool LocalMetric::factorise(const Problem& problem, const Evaluation& at, double ridge) {
  const Index diagonal_end = at.curvature == Curvature::pooled ? problem.coefficients() : 0;
  const std::span<const Index> head(free_.begin(), std::ranges::lower_bound(free_, diagonal_end));
  const auto tail = std::span<const Index>(free_).subspan(head.size());
  diagonal_root_.resize(std::ssize(head));
  for (Index k = 0; const Index j : head) {
    const double curvature = ridged_diagonal(problem, at, j, ridge);
    if (!(curvature > 0 && curvature < infinity)) return false;
    diagonal_root_[k++] = std::sqrt(curvature);
  }
  coupling_ = hessian_of(at)(head, tail).array().colwise() / diagonal_root_.array();
  Matrix rest = ridged_hessian(problem, at, tail, ridge);
  if (coupling_.size() > 0) rest -= coupling_.transpose().lazyProduct(coupling_);
  factor_ = Cholesky::of(std::move(rest));
  return factor_.has_value();
}

Vector LocalMetric::whiten_gradient(const Vector& gradient) const {
  Vector values = entries_at(span_of(gradient), free_);
  if (diagonal_root_.size() == 0) return factor_->forward(std::move(values));
  auto head = values.head(coupling_.rows());
  auto tail = values.tail(coupling_.cols());
  head.array() /= diagonal_root_.array();
  tail = factor_->forward(tail - coupling_.transpose().lazyProduct(head));
  return values;
}

Vector LocalMetric::unwhiten_step(Vector step) const {
  if (coupling_.cols() == size_) return factor_->backward(std::move(step));
  const Vector tail = factor_->backward(step.tail(coupling_.cols()));
  Vector whole = Vector::Zero(size_);
  whole(std::span(free_).last(tail.size())) = tail;
  whole(std::span(free_).first(coupling_.rows())) =
      (step.head(coupling_.rows()) - coupling_.lazyProduct(tail)).cwiseQuotient(diagonal_root_);
  return whole;
}

bool has_arrived(Problem& problem, std::span<const double> x, const Evaluation& at,
                 double squared_decrement, double rough) {
  const double distance = std::sqrt(squared_decrement / at.information);
  if (!(distance <= (rough > 0 ? rough : problem.tolerance()) + at.distance_rounding)) return false;
  return rough > 0 || problem.judge(x).converged;
}

}  // namespace mest
