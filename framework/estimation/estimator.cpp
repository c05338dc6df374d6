#include "framework/estimation/estimator.hpp"

#include <mest/registry.hpp>

#include "framework/estimation/exact_fit.hpp"
#include "framework/estimation/s_search.hpp"
#include "framework/estimation/scale_rules.hpp"
#include "framework/fail.hpp"
#include "framework/model/curve_model.hpp"
#include "framework/model/linear_model.hpp"

namespace mest {
namespace {

// With a response of 0 and no weights, the residual is minus the log scale.
std::unique_ptr<BasisModel> make_scale_model(std::span<const kernels::Source> columns,
                                             const RowSet& rows) {
  static constexpr double zero = 0;
  auto unweighted = std::make_shared<const RowSet>(RowSet{rows.size, rows.list, {}});
  return make_linear_model(Design(columns, {&zero, rows.size, 0}, true, std::move(unweighted)),
                           false, BasisUse::covariance);
}

BasisUse basis_use(const Regression& regression, const Traits& traits) {
  if (traits.quadratic) return BasisUse::estimates;
  // Leverages rest on Z'Z = n I, as does the covariance of a convex robust loss or at a kink.
  const bool rests_on_it =
      !traits.smooth || (traits.robust && traits.convex) || regression.needs_leverages;
  return rests_on_it ? BasisUse::covariance : BasisUse::steering;
}

Terrain terrain_of(const Objective& objective) {
  const Traits& traits = objective.loss().traits();
  if (traits.robust) return Terrain::may_vary;
  if (!traits.convex) return Terrain::far_rows_may_hold;
  const bool plain =
      objective.statement().scale_model == nullptr && objective.layout().shapes.empty();
  return plain ? Terrain::one_optimum : Terrain::may_vary;
}

// The share of the residuals that a piecewise-linear loss leaves below 0.
double share_below(const Loss& loss) {
  if (!loss.traits().piecewise_linear || loss.traits().symmetric) return 0.5;
  return loss.psi(1) / (loss.psi(1) - loss.psi(-1));
}

}  // namespace

const Solver& choose_solver(std::string_view name, const Problem& problem) {
  const auto refusal = [&](const Solver& solver) { return solver.refusal(problem.structure()); };
  const Solver* best = nullptr;
  for (const Solver* solver : registered_solvers()) {
    if ((best == nullptr || solver->bid(problem) > best->bid(problem)) && !refusal(*solver))
      best = solver;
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
  std::unique_ptr<BasisModel> model;
  if (regression.curve) {
    model = make_curve_model(*regression.curve, regression.start, rows);
  } else {
    // Only a loss that is not convex can give up on a row with a wild value in x.
    model = make_linear_model(
        Design(regression.columns, regression.response, regression.intercept, rows),
        !loss.traits().convex && !regression.trusts_wild_rows,
        basis_use(regression, loss.traits()));
  }
  std::unique_ptr<BasisModel> scale_model;
  if (regression.scale_columns) scale_model = make_scale_model(*regression.scale_columns, *rows);
  if (!model || (regression.scale_columns && !scale_model)) return nullptr;
  return std::make_unique<Estimator>(std::move(model), std::move(scale_model),
                                     regression.known_scale, loss, options);
}

Estimator::Estimator(std::unique_ptr<BasisModel> model, std::unique_ptr<BasisModel> scale_model,
                     std::optional<double> known_scale, const Loss& loss, const Options& options)
    : model_(std::move(model)),
      scale_model_(std::move(scale_model)),
      known_scale_(known_scale ? std::optional(*known_scale / model_->unit()) : std::nullopt),
      objective_(statement(loss), options),
      solver_(choose_solver(options.solver, objective_)) {}

Statement Estimator::statement(const Loss& loss) const {
  const Traits& traits = loss.traits();
  bool closed_form = !scale_model_ && (traits.quadratic || traits.piecewise_linear);
  for (std::size_t j = 0; j < loss.shapes().size(); ++j) closed_form &= !loss.is_estimated(j);
  return {.model = model_.get(),
          .loss = &loss,
          .joint_scale = !known_scale_ && !traits.robust && !closed_form,
          .scale_model = scale_model_.get(),
          .least_squares = span_of(model_->basis().least_squares),
          .unit = model_->unit(),
          .sum_of_log_scales = traits.robust ? 0 : model_->design().rows->sum_of_log_scales()};
}

Starts Estimator::starts() const {
  const auto [traits, joint, nonlinear] = objective_.structure();
  const Vector origin = Vector::Zero(model_->size());
  Starts found;
  if (traits.quadratic && !traits.robust && !joint) {
    // Any start will do, and the least-squares point would leave a solver nothing to solve.
    const double spread = model_->basis().norms[model_->size()];
    found.candidates.push_back({origin, spread > 0 ? spread : 1});
    return found;
  }
  if (nonlinear) return {.candidates = {start_at(*model_, origin)}, .exact = origin};

  found = find_starts(*model_, share_below(objective_.loss()), terrain_of(objective_));
  // Subsets find what resists bad leverage. That is the estimate itself under a redescending loss;
  // on few rows it is cheap enough to offer to any loss that could prefer it.
  const bool redescending = traits.robust && !traits.convex;
  const bool may_prefer = (traits.robust || !traits.convex) && model_->rows() <= 100;
  if ((!redescending && !may_prefer) || model_->rows() <= model_->size() + 1) return found;
  Start resistant =
      search_s_estimate(*model_, found, redescending ? Effort::deepest_valley : Effort::any_valley,
                        objective_.options().seed);
  if (resistant.scale == 0) found.exact = resistant.x;
  if (!(resistant.scale > 0 && resistant.scale < infinity))
    resistant.scale = found.candidates.front().scale;
  found.candidates.insert(redescending ? found.candidates.begin() : found.candidates.end(),
                          std::move(resistant));
  return found;
}

Solution Estimator::solve() {
  const auto [traits, joint, nonlinear] = objective_.structure();
  const Starts from = starts();
  const Start& start = from.candidates.front();
  objective_.set_scale(known_scale_.value_or(start.scale));
  if (from.exact && !known_scale_) {
    if (const auto exact = confirm_exact_fit(objective_, *from.exact, start.scale)) {
      return exact_solution(objective_, objective_.parameters(*exact, start.scale));
    }
  }
  if (traits.robust && !traits.convex)
    return solve_at_s_scale(objective_, *model_, solver_, start, known_scale_);
  if (joint || known_scale_) return solve_from_starts(objective_, *model_, solver_, from);
  if (traits.robust) return solve_at_median_scale(objective_, solver_, from);
  return solve_then_scale(objective_, solver_, start,
                          nonlinear ? std::nullopt : model_->basis().residual_sum_of_squares);
}

}  // namespace mest
