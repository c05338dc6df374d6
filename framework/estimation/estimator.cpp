#include "framework/estimation/estimator.hpp"

#include <mest/registry.hpp>

#include "framework/estimation/exact_fit.hpp"
#include "framework/estimation/scale_rules.hpp"
#include "framework/fail.hpp"

namespace mest {
namespace {

std::optional<LinearModel> make_model(Design design) {
  std::optional<Basis> basis = orthonormalise(design);
  if (!basis) return std::nullopt;
  if (basis->kept.empty()) fail("there is nothing to fit: every column of the model is 0");
  return LinearModel(std::move(design), std::move(*basis));
}

// With a response of 0 and no weights, the residual is minus the log scale.
std::optional<LinearModel> make_scale_model(std::span<const VectorView> columns, const RowSet& rows) {
  static constexpr double zero = 0;
  auto unweighted = std::make_shared<const RowSet>(RowSet{rows.size, rows.list, {}});
  return make_model(Design(columns, {&zero, rows.size, 0}, true, std::move(unweighted)));
}

// The share of the residuals that a piecewise-linear loss leaves below 0.
double share_below(const Loss& loss) {
  if (!loss.traits().piecewise_linear || loss.traits().symmetric) return 0.5;
  return loss.psi(1) / (loss.psi(1) - loss.psi(-1));
}

}  // namespace

const Solver& choose_solver(std::string_view name, const Problem& problem) {
  const auto refusal = [&](const Solver& solver) {
    return solver.refusal(problem.loss().traits(), problem.size() > problem.coefficients());
  };
  const Solver* best = nullptr;
  for (const Solver* solver : registered_solvers()) {
    if ((best == nullptr || solver->bid(problem) > best->bid(problem)) && !refusal(*solver)) best = solver;
  }
  if (name == "auto") return *best;
  const Solver& named = find_solver(name);
  if (const auto reason = refusal(named)) {
    fail("solver {} cannot fit {}, {}. Try {}, or auto.", name, problem.loss().name(), *reason,
         best->name());
  }
  return named;
}

std::unique_ptr<Estimator> Estimator::create(const Regression& regression,
                                             const std::shared_ptr<const RowSet>& rows,
                                             const Loss& loss, const Options& options) {
  auto model = make_model(Design(regression.columns, regression.response, regression.intercept, rows));
  if (!model) return nullptr;
  std::optional<LinearModel> scale_model;
  if (regression.scale_columns) {
    scale_model = make_scale_model(*regression.scale_columns, *rows);
    if (!scale_model) return nullptr;
  }
  const Statement statement{.loss = &loss,
                            .sum_of_log_scales = loss.traits().robust ? 0 : rows->sum_of_log_scales()};
  return std::make_unique<Estimator>(std::move(*model), std::move(scale_model),
                                     regression.known_scale, statement, options);
}

Estimator::Estimator(LinearModel model, std::optional<LinearModel> scale_model,
                     std::optional<double> known_scale, const Statement& statement,
                     const Options& options)
    : model_(std::move(model)),
      scale_model_(std::move(scale_model)),
      known_scale_(known_scale),
      objective_(completed(statement), options),
      solver_(choose_solver(options.solver, objective_)) {}

Statement Estimator::completed(Statement statement) const {
  const Loss& loss = *statement.loss;
  bool closed_form = !scale_model_ && (loss.traits().quadratic || loss.traits().piecewise_linear);
  for (std::size_t j = 0; j < loss.shapes().size(); ++j) closed_form &= !loss.is_estimated(j);
  statement.model = &model_;
  statement.joint_scale = !known_scale_ && !loss.traits().robust && !closed_form;
  statement.scale_model = scale_model_ ? &*scale_model_ : nullptr;
  statement.least_squares = span_of(model_.basis().least_squares);
  statement.unit = model_.unit();
  return statement;
}

Solution Estimator::solve() {
  const Loss& loss = objective_.loss();
  const Basis& basis = model_.basis();
  const bool joint = objective_.size() > objective_.coefficients();
  Starts starts;
  if (loss.traits().quadratic && !loss.traits().robust && !joint) {
    // Any start will do, and the least-squares point would leave a solver nothing to solve.
    const double spread = basis.norms[model_.size()];
    starts.candidates.push_back({Vector::Zero(model_.size()), spread > 0 ? spread : 1});
  } else {
    starts = find_starts(model_, share_below(loss));
  }
  const Start& start = starts.candidates.front();

  if (known_scale_) {
    objective_.set_scale(*known_scale_ / model_.unit());
    return solve_from_starts(objective_, solver_, starts);
  }
  if (starts.exact) {
    objective_.set_scale(start.scale);
    if (const auto exact = confirm_exact_fit(objective_, *starts.exact, start.scale)) {
      return exact_solution(objective_, objective_.parameters(*exact, start.scale));
    }
  }
  if (joint) return solve_from_starts(objective_, solver_, starts);
  if (loss.traits().robust) return solve_at_median_scale(objective_, solver_, start);
  return solve_then_scale(objective_, solver_, start, basis.residual_sum_of_squares);
}

}  // namespace mest
