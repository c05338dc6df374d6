// Newton's own step throws a row that belongs on a kink far past it, so each narrower smoothing
// takes many short steps. With the slopes as variables of their own, as in Chan, Golub and Mulet
// (1999), about twenty full steps reach the kink itself.
#include "solvers/primal_dual.hpp"

#include "framework/loss/definition.hpp"
#include "framework/problem/objective.hpp"
#include "solvers/line_search.hpp"
#include "solvers/local_metric.hpp"

namespace mest {

bool suits_primal_dual(const Problem& problem) {
  const Loss& loss = problem.loss();
  return loss.traits().convex && !loss.traits().smooth && !problem.structure().nonlinear &&
         !loss.definition().has_kink_off_centre(loss);
}

bool descend_into_kink(Problem& problem, std::vector<double>& x, double first_width,
                       double last_width, double rough) {
  constexpr int most_steps = 80;
  const double p = real(problem.coefficients());
  double fastest_narrowing = std::clamp(600 / p, 4.0, 30.0);
  int jams = 0;
  double width = first_width;
  problem.set_smoothing(width);
  Evaluation here = problem.evaluate(x, Curvature::primal_dual);
  double length = 1;
  for (int steps = 0; steps < most_steps && here.objective < infinity; ++steps) {
    const Vector direction = -LocalMetric(problem, x, here).solve(view(here.gradient));
    const double squared_decrement = -view(here.gradient).dot(direction);
    const double least = std::max(last_width, problem.finest_smoothing());
    if (width <= least && has_arrived(problem, x, here, squared_decrement, rough)) return true;
    // Smoothing costs about one width for each coefficient, which need not be less than the gain
    // that is still to be had. Among many rows on the kink, the slowest needs more room.
    const double gain = std::clamp(p / 12, 1.0, 5.0) * squared_decrement / p;
    if (length >= 1) width = std::max(std::clamp(gain, width / fastest_narrowing, width), least);
    problem.set_smoothing(width);
    std::optional<Step> step =
        search_line(problem, x, here, direction, Curvature::primal_dual, Demand::decrease);
    if (!step && width <= least && length == 0) return false;
    length = step ? step->length : (width > least ? 1 : 0);
    if (step) x = std::move(step->x);
    // Steps are cut short where the smoothing has run ahead of the forecasts.
    jams = length < 0.3 ? jams + 1 : 0;
    if (jams == 2 && step && width < first_width) {
      problem.set_smoothing(width = std::min(10 * width, first_width));
      fastest_narrowing = 4;
      jams = 0;
    }
    here = problem.evaluate(x, Curvature::primal_dual);
    if (!problem.report_iteration(x)) return true;
  }
  return false;
}

}  // namespace mest
