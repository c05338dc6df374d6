#include "framework/estimation/rare_groups.hpp"
#include "framework/estimation/s_scale.hpp"
#include "framework/estimation/scale_rules.hpp"

namespace mest {
namespace {

// Whatever lowers the sum of rho at the current scale lowers the scale too, so the two alternate.
// The scale is stationary at the end, and has twice the digits of the coefficients.
Solution descend_to_s_estimate(Objective& objective, const BasisModel& model, const Solver& solver,
                               const Start& start) {
  constexpr int most_rounds = 100;
  const double tolerance = objective.tolerance();
  const double share = s_share(objective.rows(), objective.coefficients());
  Solution solution{.x = to_std(start.x), .scale = start.scale};
  objective.set_scale(start.scale);
  reseat_rare_groups(objective, model, solution.x);
  objective.set_tolerance(0.1 * std::sqrt(tolerance));
  bool solved = false;
  for (int round = 0; round < most_rounds; ++round) {
    objective.evaluate(solution.x, Curvature::none);
    const double least = std::max(model.exactness(solution.x), epsilon * start.scale);
    const double scale = s_scale(objective.residuals(), share, least, 0.01 * tolerance);
    if (scale <= 4 * least) return exact_solution(objective, std::move(solution.x));
    const bool settled = solved && std::abs(scale / solution.scale - 1) <=
                                       0.1 * std::sqrt(tolerance) + least / scale;
    objective.set_scale(solution.scale = scale);
    if (settled && !reseat_rare_groups(objective, model, solution.x)) return solution;
    solved = true;
    solution = run_solver(objective, solver, std::move(solution.x));
    solution.scale = scale;
    if (!solution.converged()) return solution;
  }
  solution.ending = Ending::no_fixed_point;
  return solution;
}

}  // namespace

Solution solve_at_s_scale(Objective& objective, const BasisModel& model, const Solver& solver,
                          const Start& start, std::optional<double> known_scale) {
  Statement statement = objective.statement();
  statement.final_loss = std::exchange(statement.loss, &s_loss());
  Solution solution;
  {
    Objective s_objective(statement, objective.options());
    solution = descend_to_s_estimate(s_objective, model, solver, start);
    objective.inherit(s_objective);
  }
  objective.set_scale(known_scale.value_or(solution.scale > 0 ? solution.scale : start.scale));
  if (!known_scale && solution.ending == Ending::exact)
    return exact_solution(objective, std::move(solution.x));
  if (known_scale || solution.converged())
    solution = run_solver(objective, solver, std::move(solution.x));
  evaluate_solution(objective, solution);
  return solution;
}

}  // namespace mest
