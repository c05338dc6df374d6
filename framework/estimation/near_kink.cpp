// A kink takes a solver about a hundred passes, and only the rows near it cause them. Close to the
// optimum the others add up to a quadratic, which one pass gives.
#include "framework/estimation/near_kink.hpp"

#include "framework/estimation/sub_problem.hpp"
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

// The band's rows, and a quadratic for the rest about the last pass's point.
class NearRows {
 public:
  NearRows(Objective& whole, std::span<const Index> band, const std::vector<double>& x)
      : whole_(whole),
        anchor_(view(x).head(whole.coefficients())),
        band_(whole, x, whole.model().gather(span_of(anchor_), band, anchor_.size()),
              std::ssize(band), {.tolerance = whole.tolerance(), .max_iterations = 500}),
        near_(band_.objective()) {
    for (Index j = anchor_.size(); j < whole.size(); ++j) {
      if (whole.is_pinned(j)) near_.pin(j, x[j]);
    }
  }

  /// Moves x to their optimum, and gives the distance in scales. The rest's gradient is renewed,
  /// and their Hessian too unless the curvature is none. Rows are expected to move about as far as
  /// `doubt`.
  double improve(const Solver& solver, std::vector<double>& x, Curvature curvature,
                 double tolerance, double doubt) {
    const Index p = anchor_.size();
    const double scale = whole_.scale(x);
    const Evaluation& at = whole_.evaluate(x, curvature);
    const Vector before = view(x);
    view(x).head(p) -= anchor_;
    near_.set_smoothing(whole_.finest_smoothing());
    near_.stand_for(at, x);
    near_.set_tolerance(tolerance);
    // Smoothing is for the rows that will cross the kink, and there may be none.
    near_.set_first_smoothing(doubt * real(whole_.rows()) < 0.5 ? 0 : doubt);
    near_.begin_attempt(scale / 2);
    solver.minimise(near_, x);
    view(x).head(p) += anchor_;
    return (view(x) - before).head(p).norm() / scale;
  }

  /// Whether x has moved too little for other rows to have come near the kink.
  [[nodiscard]] bool still_holds(const std::vector<double>& x) const {
    const double moved = (view(x).head(anchor_.size()) - anchor_).norm() / whole_.scale(x);
    return moved < 0.1 * real(near_.rows()) / real(whole_.rows());
  }

 private:
  Objective& whole_;
  Vector anchor_;
  SubProblem band_;
  Objective& near_;
};

// On many columns, several rounds with the rest's old Hessian cost less than one with a new one.
void improve_cheaply(NearRows& near, Objective& whole, const Solver& solver, std::vector<double>& x,
                     double move) {
  for (int round = 0; round < 8; ++round) {
    const double doubt = move / 30;
    const double last =
        std::exchange(move, near.improve(solver, x, Curvature::none, whole.tolerance(), doubt));
    if (!(move < last / 2) || 4 * move * move < last * whole.tolerance()) return;
  }
}

}  // namespace

double opening_smoothing(Objective& objective) {
  if (!applies(objective))
    return std::max(objective.first_smoothing(), objective.finest_smoothing());
  const double tolerance = objective.tolerance();
  objective.set_tolerance(first_tolerance);
  const double width = objective.finest_smoothing();
  objective.set_tolerance(tolerance);
  return width;
}

bool solve_near_kink(Objective& objective, const Solver& solver, std::vector<double>& x) {
  if (!applies(objective)) return false;
  const double tolerance = objective.tolerance();
  const double widest = objective.first_smoothing();
  double smoothing = opening_smoothing(objective);
  objective.set_tolerance(first_tolerance);
  objective.set_first_smoothing(smoothing);
  solver.minimise(objective, x);
  const bool slight = !objective.was_futile() && !feels_kink(objective.evaluate_as_judged(x));
  objective.set_tolerance(tolerance);
  if (slight) {
    objective.set_first_smoothing(0);
    solver.minimise(objective, x);
  }
  objective.set_first_smoothing(widest);
  if (slight && objective.judge(x).converged) return true;

  std::vector<double> best = x;
  double least = infinity;
  std::optional<NearRows> near;
  for (int round = 0; round < most_rounds && !objective.was_futile(); ++round) {
    objective.set_smoothing(objective.finest_smoothing());
    std::vector<Index> band;
    if (round % 4 == 0 || !near->still_holds(x))
      band = rows_near_fit(objective, x, band_size(objective), Curvature::exact);
    const Evaluation& at = objective.evaluate_as_judged(x);
    if (!(at.objective < least + at.objective_rounding)) break;
    least = at.objective;
    best = x;
    if (round > 0 && !objective.report_iteration(x)) break;
    if (objective.judge(x).converged) return true;
    if (4 * std::ssize(band) > objective.rows()) break;  // Ties.
    if (!band.empty()) near.emplace(objective, band, x);
    const double goal = round == 0 ? 1e-6 : tolerance;
    const double move = near->improve(solver, x, Curvature::exact, goal, smoothing);
    if (objective.coefficients() > 40) improve_cheaply(*near, objective, solver, x, move);
    smoothing = std::max(10 * goal, 100 * objective.finest_smoothing());
  }
  objective.set_smoothing(0);
  x = std::move(best);
  return false;
}

}  // namespace mest
