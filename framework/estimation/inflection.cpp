#include "framework/estimation/inflection.hpp"

#include "framework/problem/objective.hpp"

namespace mest {
namespace {

// A step along a shape that is nearly flat, and the Hessian of the other parameters.
struct Valley {
  Vector step;
  std::vector<Index> others;
  std::optional<Cholesky> across = {};
};

// A lower point near x, along a shape in which the objective is nearly flat.
std::optional<std::vector<double>> lower_point(Objective& objective, std::span<const double> x) {
  const double reach = std::cbrt(square(objective.tolerance()));  // How near to it a search ends.
  const double least_information = std::max(1e-4, 10 * reach);    // For each row.
  const double stride = std::max(0.02, 10 * reach);
  if (objective.layout().shapes.empty() || !objective.loss().traits().smooth) return std::nullopt;
  const Evaluation& at = objective.evaluate_as_judged(x);
  const double floor = at.objective - (4 * at.objective_rounding);
  const auto& [free, factor] = objective.free_hessian();
  std::vector<Valley> valleys;
  for (Index k = 0; k < std::ssize(free) && factor; ++k) {
    if (free[k] < objective.layout().first_shape()) continue;
    // A lone shape that is near its limit is flat only because of how it is mapped.
    if (objective.layout().shapes.size() == 1 && std::abs(x[free[k]]) > near_limit) continue;
    const Vector ridge = factor->solve(Vector::Unit(std::ssize(free), k));
    if (ridge[k] * real(objective.rows()) * least_information < 1) continue;
    Valley& valley = valleys.emplace_back(Vector::Zero(objective.size()), free);
    valley.step(free) = stride / ridge[k] * ridge;
    valley.others.erase(valley.others.begin() + k);
    valley.across = Cholesky::of(ridged_hessian(objective, at, valley.others, least_ridge));
  }
  for (const Valley& valley : valleys) {
    for (const double sign : {1.0, -1.0}) {
      std::vector<double> moved = within_bounds(objective, view(x) + sign * valley.step);
      const Evaluation& there = objective.evaluate(moved, Curvature::none);
      if (there.objective < floor) return moved;
      if (!valley.across) continue;
      // The valley bends, so a straight step climbs its side.
      const Vector slope = valley.across->forward(entries_at(there.gradient, valley.others));
      if (!(there.objective - (slope.squaredNorm() / 2) < floor)) continue;
      view(moved)(valley.others) -= valley.across->backward(slope);
      moved = within_bounds(objective, view(moved));
      if (objective.evaluate(moved, Curvature::none).objective < floor) return moved;
    }
  }
  return std::nullopt;
}

Solution run_and_look_past(Objective& objective, const Solver& solver, std::vector<double> x) {
  Solution solution = run_solver(objective, solver, std::move(x));
  auto lower = solution.converged() ? lower_point(objective, solution.x) : std::nullopt;
  return lower ? run_solver(objective, solver, std::move(*lower)) : solution;
}

}  // namespace

Solution run_past_inflections(Objective& objective, const Solver& solver, std::vector<double> x) {
  // Each step only halves the distance to an inflection, so it pays to look early where a skew
  // makes one likely, and the test costs no pass.
  constexpr double rough = 1e-4;
  const double tolerance = objective.tolerance();
  const Traits& traits = objective.loss().traits();
  if (!traits.symmetric && traits.smooth && !objective.layout().shapes.empty() &&
      objective.coefficients() <= 10 && tolerance < rough) {
    objective.set_tolerance(rough);
    Solution near = run_and_look_past(objective, solver, std::move(x));
    objective.set_tolerance(tolerance);
    if (!near.converged()) return near;
    x = std::move(near.x);
  }
  return run_and_look_past(objective, solver, std::move(x));
}

}  // namespace mest
