#include "framework/problem/objective.hpp"
#include "solvers/continuation.hpp"
#include "solvers/descent.hpp"
#include "solvers/frugality.hpp"
#include "solvers/primal_dual.hpp"

#include <cmath>

namespace mest {
namespace {

// True if nothing is left to do.
bool minimise_at_kink(Problem& problem, std::vector<double>& x) {
  const bool linear = problem.judged_curvature() == Curvature::none;
  if (!suits_primal_dual(problem) || linear) return false;
  const double width = std::max(problem.first_smoothing(), problem.finest_smoothing());
  // While many rows lie within the smoothing, cheaper passes do as well.
  const double per_row = columns_per_row(problem);
  const bool blunt = width > per_row / 4 && width > 1e-3;
  if (blunt && width <= problem.finest_smoothing()) return false;
  problem.set_smoothing(width);
  bool done = blunt && !descend(problem, x, Metric::hessian, std::sqrt(width * per_row));
  // The curvature tells of the kink only once the shapes have about settled.
  const bool settled = blunt || width <= problem.finest_smoothing();
  if (!done && settled && !feels_kink(problem.evaluate(x, Curvature::none))) {
    problem.set_smoothing(problem.finest_smoothing());
    if (!feels_kink(problem.evaluate(x, Curvature::pooled)))
      done = !descend(problem, x, Metric::hessian, 0) || problem.judge(x).converged;
  }
  done = done || descend_into_kink(problem, x, width, 0, 0);
  problem.set_smoothing(0);
  return done;
}

class Newton final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "newton"; }
  [[nodiscard]] std::string summary() const override {
    return "Newton steps with a line search, reusing a Hessian while it works";
  }
  [[nodiscard]] int bid(const Problem& /*problem*/) const override { return 10; }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    if (minimise_at_kink(problem, x)) return;
    follow_smoothing(problem, x,
                     [&](double rough) { return descend(problem, x, Metric::hessian, rough); });
  }
};

}  // namespace

std::shared_ptr<const Solver> newton_solver() { return std::make_shared<Newton>(); }

}  // namespace mest
