#include "framework/estimation/annealing.hpp"

namespace mest {

std::vector<double> annealed(Objective& objective, const Solver& solver, std::vector<double> x,
                             double widest_scale) {
  const double known = objective.scale(x);
  const double tolerance = objective.tolerance();
  objective.set_tolerance(1e-3);
  for (double scale = widest_scale; scale > known && scale < infinity; scale /= 2) {
    objective.set_scale(scale);
    objective.begin_attempt(0);
    solver.minimise(objective, x);
  }
  objective.set_smoothing(0);
  objective.set_tolerance(tolerance);
  objective.set_scale(known);
  return x;
}

}  // namespace mest
