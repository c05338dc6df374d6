#include "framework/estimation/scale_rules.hpp"

#include <algorithm>

namespace mest {

Solution solve_then_scale(Objective& objective, const Solver& solver, const Start& start,
                          std::optional<double> sum_of_squares) {
  objective.set_scale(start.scale);
  Solution solution = run_solver(objective, solver, to_std(start.x));
  evaluate_solution(objective, solution);

  // The loss is homogeneous of this degree, and the likelihood's scale makes mean(psi u) equal 1.
  const bool quadratic = objective.loss().traits().quadratic;
  const double degree = quadratic ? 2 : 1;
  const double n = real(objective.rows());
  const Moments& sums = objective.moments();
  double excess = sums.psi_u / n;
  if (quadratic && sum_of_squares && std::ranges::equal(solution.x, objective.least_squares())) {
    excess = sums.psi_slope / n * *sum_of_squares / (n * square(start.scale));
  }
  const double ratio = quadratic ? std::sqrt(excess) : excess;
  solution.scale = start.scale * ratio;

  const double typical_u = quadratic ? std::sqrt(excess * n / sums.psi_slope) : ratio;
  const double exact = objective.model().exactness(solution.x);
  const bool may_be_exact = solution.converged() && start.scale * typical_u <= 64 * exact;
  if (may_be_exact && view(objective.residuals()).cwiseAbs().mean() <= exact) {
    return exact_solution(objective, std::move(solution.x));
  }
  solution.objective =
      objective.constant_term(solution.scale) + (n / degree) + (n * objective.loss().rho(0));
  return solution;
}

}  // namespace mest
