// The test that sets `converged`, whichever solver ran: a Newton decrement or, for a linear
// programme, the gap to a dual certificate.
#include "framework/problem/band.hpp"
#include "framework/problem/objective.hpp"

#include <algorithm>

namespace mest {
namespace {

// Restores the smoothing that a solver had set.
class SmoothingScope {
 public:
  SmoothingScope(double& smoothing, double width)
      : smoothing_(smoothing), before_(std::exchange(smoothing, width)) {}
  SmoothingScope(const SmoothingScope&) = delete;
  SmoothingScope& operator=(const SmoothingScope&) = delete;
  ~SmoothingScope() { smoothing_ = before_; }

 private:
  double& smoothing_;
  double before_;
};

// g' H^-1 g, or infinity where H has a direction of negative curvature: that is no minimum.
double squared_decrement(Objective& objective, std::span<const double> x, const Evaluation& at) {
  if (at.curvature == Curvature::pooled && objective.size() == objective.coefficients()) {
    const double ridge = least_ridge * real(objective.rows()) / square(at.units[0]);
    return entries_at(at.gradient, free_parameters(objective, x, at)).squaredNorm() /
           (std::max(at.hessian[0], 0.0) + ridge);
  }
  const auto& [free, factor] = objective.free_hessian();
  return factor ? factor->forward(entries_at(at.gradient, free)).squaredNorm() : infinity;
}

}  // namespace

double objective_change(const Evaluation& from, const Evaluation& to, const Vector& step) {
  const double change = to.objective - from.objective;
  if (!(std::abs(change) <= 16 * from.objective_rounding)) return change;
  return (view(from.gradient) + view(to.gradient)).dot(step) / 2;
}

std::vector<double> within_bounds(const Problem& problem, const Vector& x) {
  return to_std(x.cwiseMax(view(problem.lower_bounds())).cwiseMin(view(problem.upper_bounds())));
}

std::vector<Index> free_parameters(const Problem& problem, std::span<const double> x,
                                   const Evaluation& evaluation) {
  std::vector<Index> free;
  free.reserve(x.size());
  const std::span<const double> lower = problem.lower_bounds();
  const std::span<const double> upper = problem.upper_bounds();
  for (Index j = 0; j < std::ssize(x); ++j) {
    const double slope = evaluation.gradient[j];
    if (!(x[j] <= lower[j] && slope >= 0) && !(x[j] >= upper[j] && slope <= 0)) free.push_back(j);
  }
  return free;
}

double ridged_diagonal(const Problem& problem, const Evaluation& evaluation, Index j,
                       double ridge) {
  const double own = hessian_of(evaluation)(j, j);
  return own + (ridge * (std::abs(own) + real(problem.rows()) / square(evaluation.units[j])));
}

Matrix ridged_hessian(const Problem& problem, const Evaluation& evaluation,
                      std::span<const Index> free, double ridge) {
  const bool whole = free.size() == evaluation.gradient.size();
  Matrix hessian = whole ? Matrix(hessian_of(evaluation)) : hessian_of(evaluation)(free, free);
  // Beside a wall, the rounding of its curvature would make a flat direction seem to curve down.
  const Index p = problem.coefficients();
  const double rounding =
      std::min(32 * epsilon * hessian_of(evaluation).diagonal().head(p).cwiseAbs().maxCoeff(),
               1e-6 * real(problem.rows()) / square(evaluation.units[0]));
  for (Index k = 0; const Index j : free) {
    hessian.diagonal()[k++] =
        ridged_diagonal(problem, evaluation, j, ridge) + (j < p ? rounding : 0);
  }
  return hessian;
}

const FreeHessian& Objective::free_hessian() {
  std::vector<Index> free = free_parameters(*this, last_.where.x, last_.evaluation);
  if (!last_.factorised || last_.factorised->free != free) {
    auto factor = Cholesky::of(ridged_hessian(*this, last_.evaluation, free, least_ridge));
    last_.factorised = {std::move(free), std::move(factor)};
  }
  return *last_.factorised;
}

bool Objective::is_linear_programme() const {
  return loss().traits().piecewise_linear && size() == coefficients();
}

Curvature Objective::judged_curvature() const {
  if (is_linear_programme()) return Curvature::none;
  // A convex problem is solved wherever its gradient vanishes, so a cheap metric will do.
  const bool convex = loss().traits().convex && !structure().nonlinear;
  if (convex && size() == coefficients() && loss().traits().smooth) return Curvature::pooled;
  // It will also do for a rough stage on the way to the fit.
  const bool stage = tolerance_ > 1e3 * options_.tolerance;
  return convex && stage && coefficients() > 10 && !other_rows_ ? Curvature::pooled
                                                                : Curvature::exact;
}

double Objective::finest_smoothing() const {
  if (loss().traits().smooth) return 0;
  // A power of two, so that it does not shift with each small step of x.
  const double width =
      std::max(tolerance_ * (is_linear_programme() ? 1e-3 : 10), 8 * last_.rounding);
  return std::exp2(std::ceil(std::log2(width)));
}

const Evaluation& Objective::evaluate_as_judged(std::span<const double> x) {
  const SmoothingScope scope(smoothing_, finest_smoothing());
  return evaluate(x, judged_curvature());
}

Verdict Objective::judge(std::span<const double> x) {
  if (is_linear_programme()) {
    const SmoothingScope scope(smoothing_, 0);
    if (!is_here(certificate_.where, x)) solve_band(x, 0);
    const auto& [where, gap, allowance, rounding] = certificate_;
    return {gap <= (tolerance_ * allowance) + rounding, gap > 0 ? gap / allowance : 0};
  }
  const Evaluation& at = evaluate_as_judged(x);
  if (at.objective == infinity) return {false, infinity};
  const double distance = std::sqrt(squared_decrement(*this, x, at) / at.information);
  const bool converged = distance <= tolerance_ + at.distance_rounding;
  const bool reusable = at.curvature == Curvature::exact && !other_rows_;
  if (converged && reusable && at.objective < lowest_.objective)
    lowest_ = {last_.where, at.objective, at.hessian};
  return {converged, distance};
}

BandStep Objective::solve_band(std::span<const double> x, Index band_rows) {
  const SmoothingScope scope(smoothing_, 0);
  const BandSolution band = solve_on_band(*this, x, band_rows);
  certificate_ = {{{x.begin(), x.end()}, scale_, 0}, band.gap, band.allowance, band.rounding};
  return {.bounded = band.gap < infinity,
          .step = to_std(band.step),
          .at_optimum = band.gap <= band.rounding};
}

}  // namespace mest
