#include "solvers/continuation.hpp"

#include "framework/linear_algebra.hpp"
#include "framework/problem/objective.hpp"
#include "solvers/frugality.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double narrowing = 8;

// Near a kink the optimum moves in proportion to the width, so the last move predicts the next.
void extrapolate(Problem& problem, std::vector<double>& x, const Vector& move) {
  const Evaluation here = problem.evaluate(x, Curvature::none);
  const std::vector<double> ahead = within_bounds(problem, view(x) + move);
  const Vector step = view(ahead) - view(x);
  if (objective_change(here, problem.evaluate(ahead, Curvature::none), step) < 0) x = ahead;
}

}  // namespace

void follow_smoothing(Problem& problem, std::vector<double>& x, const SmoothMinimiser& minimise) {
  if (problem.loss().traits().smooth) {
    minimise(0);
    return;
  }
  const double share = columns_per_row(problem);
  const bool linear = problem.judged_curvature() == Curvature::none;
  Vector previous;
  for (double width = std::max(problem.first_smoothing(), problem.finest_smoothing());;) {
    problem.set_smoothing(width);
    const bool last = width <= problem.finest_smoothing();
    if (!minimise(last && !linear ? 0 : 0.01 * std::sqrt(width * share)) || last) break;
    // Smoothing costs a linear programme about one width for each row of its basis.
    const bool may_pass = linear && width * share < 10 * problem.tolerance();
    if (may_pass && problem.judge(x).converged) break;

    if (!linear && problem.evaluate(x, Curvature::none).kink_has_gone) {
      width = problem.finest_smoothing();
      continue;
    }
    const Vector move = previous.size() > 0 ? Vector(view(x) - previous) : Vector();
    previous = view(x);
    // An optimum that no longer moves has no row on the kink, and the rest can be skipped.
    const bool settled = !linear && move.size() > 0 && move.isZero(0);
    width = std::max(width / (settled ? 1e3 : narrowing), problem.finest_smoothing());
    problem.set_smoothing(width);
    if (move.size() > 0 && !settled) extrapolate(problem, x, move / narrowing);
  }
  problem.set_smoothing(0);
}

}  // namespace mest
