// A kink takes a solver about a hundred passes, and only the rows near it cause them. Close to the
// optimum the others add up to a quadratic, which one pass gives.
#include "framework/estimation/near_kink.hpp"

#include "framework/model/dense_model.hpp"
#include "framework/problem/band.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double first_tolerance = 7e-4;
constexpr int most_rounds = 6;

Index band_size(const Objective& objective) {
  return std::max(objective.rows() / 50, (15 * objective.coefficients()) + 500);
}

bool applies(const Objective& objective) {
  const auto [traits, joint, nonlinear] = objective.structure();
  return !traits.smooth && !objective.is_linear_programme() && !nonlinear &&
         objective.statement().scale_model == nullptr && objective.tolerance() < 1e-5 &&
         objective.rows() > 8 * band_size(objective);
}

// The optimum of the band's rows and the quadratic of the rest, about the last pass's point x.
// `smoothing` is where the solver is to start, and then where it ended.
std::vector<double> solve_on_rows(Objective& whole, const Solver& solver,
                                  std::span<const Index> band, const std::vector<double>& x,
                                  double tolerance, double& smoothing) {
  const Index p = whole.coefficients();
  const std::span<const double> coefficients = std::span(x).first(p);
  const DenseModel model(whole.model().gather(coefficients, band, p), std::ssize(band),
                         whole.model().rounding(coefficients, whole.scale(x)));
  const Options options{.tolerance = tolerance, .max_iterations = 500};
  Objective near({.model = &model, .loss = &whole.loss(), .joint_scale = whole.layout().scales > 0},
                 options);
  near.set_scale(whole.scale(x));
  for (Index j = p; j < whole.size(); ++j) {
    if (whole.lower_bounds()[j] == whole.upper_bounds()[j]) near.pin(j, x[j]);
  }
  std::vector<double> moved = x;
  view(moved).head(p).setZero();
  near.set_smoothing(whole.finest_smoothing());
  near.stand_for(whole.evaluate_as_judged(x), moved);
  near.set_first_smoothing(smoothing);
  near.begin_attempt(whole.scale(x) / 2);
  solver.minimise(near, moved);
  smoothing = near.finest_smoothing();
  view(moved).head(p) += view(coefficients);
  return moved;
}

}  // namespace

bool solve_near_kink(Objective& objective, const Solver& solver, std::vector<double>& x) {
  if (!applies(objective)) return false;
  const double tolerance = objective.tolerance();
  objective.set_tolerance(first_tolerance);
  const double widest = objective.first_smoothing();
  double smoothing = objective.finest_smoothing();
  objective.set_first_smoothing(smoothing);
  solver.minimise(objective, x);
  objective.set_first_smoothing(widest);
  objective.set_tolerance(tolerance);

  std::vector<double> best = x;
  double least = infinity;
  for (int round = 0; round < most_rounds; ++round) {
    objective.set_smoothing(objective.finest_smoothing());
    const std::vector<Index> band =
        rows_near_fit(objective, x, band_size(objective), Curvature::exact);
    const Evaluation& at = objective.evaluate_as_judged(x);
    if (!(at.objective < least + at.objective_rounding)) break;
    least = at.objective;
    best = x;
    if (round > 0 && !objective.report_iteration(x)) break;
    if (objective.judge(x).converged) return true;
    if (4 * std::ssize(band) > objective.rows()) break;  // Ties.
    x = solve_on_rows(objective, solver, band, x, round == 0 ? 1e-6 : tolerance, smoothing);
    smoothing = std::max(smoothing, 100 * objective.finest_smoothing());
  }
  objective.set_smoothing(0);
  x = std::move(best);
  return false;
}

}  // namespace mest
