#include "framework/estimation/solution.hpp"

#include "framework/estimation/near_kink.hpp"
#include "framework/problem/objective.hpp"

#include <fmt/format.h>

namespace mest {

double lopsidedness(const Objective& objective, const Evaluation& at) {
  const Index p = objective.coefficients();
  const Moments& sums = objective.moments();
  const double pull =
      view(at.gradient).head(p).squaredNorm() / (real(objective.rows()) * sums.psi_squared);
  const double bend =
      is_hessian(at.curvature) ? hessian_of(at).diagonal().head(p).cwiseAbs().maxCoeff() : 0;
  return square(at.units[0]) * std::max(pull, bend / std::abs(sums.psi_slope));
}

Solution run_solver(Objective& objective, const Solver& solver, std::vector<double> x) {
  const bool solved = !objective.out_of_iterations() && solve_near_kink(objective, solver, x);
  if (!solved && !objective.out_of_iterations() && !objective.was_futile())
    solver.minimise(objective, x);
  objective.set_smoothing(0);
  if (objective.was_futile()) return {.x = std::move(x)};
  const Verdict verdict = objective.judge(x);
  Solution solution{.x = std::move(x), .ending = Ending::converged, .distance = verdict.distance};
  if (verdict.converged) return solution;
  solution.ending = objective.out_of_iterations() ? Ending::out_of_iterations : Ending::stalled;
  if (objective.evaluate(solution.x, Curvature::none).objective == infinity) {
    solution.ending = Ending::not_finite;
  }
  return solution;
}

void evaluate_solution(Objective& objective, Solution& solution) {
  solution.scale = objective.scale(solution.x);
  solution.objective = objective.value(solution.x);
}

Solution exact_solution(Objective& objective, std::vector<double> x) {
  objective.evaluate(x, Curvature::none);  // For the residuals.
  return {.x = std::move(x),
          .ending = Ending::exact,
          .scale = 0,
          .objective = objective.loss().traits().robust ? not_a_number : -infinity};
}

std::string stop_reason(const Solution& solution, const Objective& objective) {
  switch (solution.ending) {
    case Ending::converged:
      return objective.is_linear_programme() ? "a dual certificate shows that the fit is optimal"
                                             : "the Newton step is within the tolerance";
    case Ending::exact: return "the fit is exact";
    case Ending::out_of_iterations:
      return fmt::format("the limit on iterations was reached, {:.2g} from the optimum",
                         solution.distance);
    case Ending::stalled:
      return fmt::format(
          "the solver stopped at a point that is not a minimum (distance {:.2g}). If the loss is "
          "your own, mest check may say why",
          solution.distance);
    case Ending::not_finite: return "the loss or its derivative is not finite for some rows";
    case Ending::collapsed:
      return "the scale collapses to 0 on some rows: the likelihood is unbounded, and no interior "
             "maximum was found";
    case Ending::no_fixed_point: return "the robust scale did not settle at a fixed point";
  }
  return {};
}

}  // namespace mest
