// The exact vertex of a piecewise-linear loss. On many rows, a few smoothed passes first leave only
// a narrow band of rows whose sign is in doubt, in the spirit of Portnoy and Koenker (1997).
#include "framework/linear_algebra.hpp"
#include "solvers/continuation.hpp"
#include "solvers/descent.hpp"
#include "solvers/frugality.hpp"
#include "solvers/primal_dual.hpp"

#include <cmath>

namespace mest {
namespace {

// The share of the rows on the thinner side of the fit: tau, or 1 - tau.
double thinner_side(const Loss& loss) {
  const double high = loss.psi(1);
  const double low = loss.psi(-1);
  return std::min(high, -low) / (high - low);
}

// With hundreds of columns the pivots cost more than some Hessians, which leave few of them.
bool approach_by_hessians(Problem& problem, std::vector<double>& x) {
  const double per_row = columns_per_row(problem);
  if (problem.coefficients() < 150 || per_row < 1.0 / 60 || per_row > 0.5 ||
      !suits_primal_dual(problem))
    return false;
  const double first = problem.first_smoothing();
  const double last = per_row / 100;
  problem.set_smoothing(first);
  if (descend(problem, x, Metric::hessian, std::sqrt(first * per_row))) {
    descend_into_kink(problem, x, first, last, std::sqrt(last * per_row));
  }
  problem.set_smoothing(0);
  return true;
}

// Moves x near the optimum, and gives the number of rows that are still in doubt.
Index approach(Problem& problem, std::vector<double>& x) {
  if (approach_by_hessians(problem, x)) return 2 * problem.coefficients() + 32;
  const double n = real(problem.rows());
  const double p = real(problem.coefficients());
  const double side = thinner_side(problem.loss());
  double smoothed_rows = std::min(std::cbrt(n * n * p), side * n / 2);
  // The pivots grow with the coefficients, and so does the cost of each. Many repay a nearer start.
  const bool wide = p >= 20;
  if (wide) smoothed_rows = std::min(smoothed_rows, std::max(2 * p, n / 20));
  // Smoothing over m rows misses the vertex by a distance within which about sqrt(m p) rows lie.
  const double in_doubt = (3 * std::sqrt(smoothed_rows * p)) + (2 * p);
  // Smoothing over hardly more rows than coefficients is as hard as the kink itself.
  const bool futile = wide ? n < 6 * p || (smoothed_rows < p && n < 5000)
                           : n < 4 * in_doubt || (smoothed_rows < 4 * p && n < 5000);
  if (futile || n < 300) return problem.rows();

  // Right for the middle of residuals whose scale is about 1. A tail's density must be seen first.
  const bool tail = side < 0.25;
  double width = (tail ? 4 : 1.25) * smoothed_rows / n;
  for (int stage = 0; stage < 8; ++stage) {
    problem.set_smoothing(width);
    const double near = std::sqrt(width * p / n);
    if (tail && stage == 0) {
      problem.evaluate(x, Curvature::none);
    } else if (!descend(problem, x, Metric::hessian,
                        stage == 0 ? std::max(near, width) : near / 3)) {
      break;
    }
    double wanted = problem.residual_quantile(smoothed_rows / n);
    // In a tail, smoothing also eases the slopes of the crowded middle, which drags the fit across
    // about n (width / distance)^2 / 4 rows.
    const double dragged = std::max(in_doubt / 16, 2 * p);
    if (tail)
      wanted = std::min(wanted, 2 * problem.residual_quantile(0.5) * std::sqrt(dragged / n));
    if ((stage > 0 && wanted > width / 2) || width <= problem.finest_smoothing()) break;
    // A width that is near enough keeps the pass that has just been made.
    if (stage == 0 && wanted > width / 1.5 && wanted < 1.5 * width) continue;
    width = std::max({wanted, width / 30, problem.finest_smoothing()});
  }
  problem.set_smoothing(0);
  return static_cast<Index>(in_doubt);
}

// False if it stopped short of the optimum though it might have gone on.
bool step_to_vertex(Problem& problem, std::vector<double>& x, Index band) {
  constexpr int most_rounds = 60;
  for (int round = 0; round < most_rounds; ++round) {
    const BandStep found = problem.solve_band(x, band);
    if (found.at_optimum) return true;
    bool moved = false;
    if (found.bounded) {
      const Evaluation before = problem.evaluate(x, Curvature::none);
      std::vector<double> next = x;
      view(next) += view(found.step);
      // The pass that looks for rows that changed sign is also the certificate that none did.
      const bool solved = problem.solve_band(next, 0).at_optimum;
      const double change = problem.evaluate(next, Curvature::none).objective - before.objective;
      moved = change <= before.objective_rounding || (solved && !problem.structure().nonlinear);
      if (moved) x = std::move(next);
      if (!problem.report_iteration(x) || (moved && solved)) return true;
      if (!moved && problem.structure().nonlinear) return false;
    }
    if (!moved && band >= problem.rows()) return false;
    band = std::min(2 * band, problem.rows());
  }
  return false;
}

class Lp final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "lp"; }
  [[nodiscard]] std::string summary() const override {
    return "the exact vertex, by the simplex method on the rows near the fit";
  }

  [[nodiscard]] std::optional<std::string> refusal(const Structure& structure) const override {
    if (!structure.traits.piecewise_linear) return "whose loss is not piecewise linear";
    if (structure.joint) return "since the scale or a shape moves with the coefficients";
    return std::nullopt;
  }
  [[nodiscard]] int bid(const Problem& /*problem*/) const override { return 20; }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    const Index band = approach(problem, x);
    if (step_to_vertex(problem, x, band) || !problem.structure().nonlinear) return;
    // A curve's optimum need not be a vertex of its linearisation, nor the start near enough to
    // one.
    follow_smoothing(problem, x,
                     [&](double rough) { return descend(problem, x, Metric::hessian, rough); });
    step_to_vertex(problem, x, band);
  }
};

}  // namespace

std::shared_ptr<const Solver> lp_solver() { return std::make_shared<Lp>(); }

}  // namespace mest
