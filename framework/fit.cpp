#include <mest/fit.hpp>

#include "framework/fail.hpp"
#include "framework/fitting/assemble.hpp"
#include "framework/fitting/bootstrap.hpp"
#include "framework/fitting/inputs.hpp"
#include "framework/inference/profile.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/stopwatch.hpp"

namespace mest {
namespace {

void check_loss(const Loss& loss, const Inputs& inputs) {
  if (!loss.traits().robust) require_density(loss);
  const bool kinked = loss.traits().piecewise_linear;
  if (inputs.scale_formula() && (loss.traits().robust || kinked)) {
    fail("a scale model needs a smooth noise model, and {} {}", loss.name(),
         kinked ? "has a kink" : "is a robust loss");
  }
}

std::shared_ptr<FitRecord> fit_inputs(Inputs inputs, const Loss& loss, const Options& options,
                                      const Stopwatch& stopwatch) {
  check_loss(loss, inputs);
  auto record = std::make_shared<FitRecord>(loss);
  record->level = options.level;
  if (options.weights.given()) record->precisions = Precisions::weights;
  if (options.sigma.given()) record->precisions = Precisions::sigma;
  record->precision_column = options.weights.column + options.sigma.column;
  std::optional<Estimation> estimation;
  for (const bool thorough : {false, true}) {
    if (estimation || (!thorough && inputs.hides_missing_values())) continue;
    record->rows = inputs.select_rows(thorough);
    record->clusters = inputs.clusters(*record->rows);
    estimation = estimate(inputs.regression(), record->rows, loss, options);
  }
  if (!estimation) inputs.report_not_finite(*record->rows);
  const auto& [estimator, solution] = *estimation;
  inputs.check_digits(*estimation);
  record->warnings = inputs.warnings();
  record_solution(*estimator, solution, inputs, *record);
  record->covariance_kind = "none";
  record->degrees_of_freedom = not_a_number;
  using Kind = CovarianceRequest::Kind;
  const Kind kind = inputs.covariance().kind;
  const bool infer = options.inference != Inference::none && solution.converged();
  std::optional<Covariance> covariance;
  if (infer && kind == Kind::bootstrap) {
    bootstrap(inputs, options, *record);
  } else if (infer) {
    covariance = estimate_covariance(*estimator, solution, kind, record->clusters);
    record_covariance(*estimator, solution, *covariance, *record);
  }
  record->seconds = stopwatch.seconds();
  // A profile trusts the likelihood, which a sandwich was asked for in order not to do.
  if (covariance && (kind == Kind::automatic || kind == Kind::model)) {
    if (const auto implied = profile_where_needed(*estimator, solution, *covariance, *record)) {
      record_coefficient_covariance(*estimator, *implied, *record);
      for (const std::string& outdated : covariance->warnings)
        std::erase(record->warnings, outdated);
    }
  }
  record->passes = 1 + estimator->objective().passes();  // The first made the Gram matrix.
  return record;
}

template <class... Data>
Fit timed_fit(const Loss& loss, const Options& options, const Data&... data) {
  const Stopwatch stopwatch;
  std::shared_ptr<FitRecord> record;
  const auto work = [&] {
    record = fit_inputs(Inputs(data..., options), loss, options, stopwatch);
  };
  with_threads(options.threads, std::cref(work));
  return Fit(std::move(record));
}

}  // namespace

const Expr& CurveInputs::operator[](std::size_t index) const {
  if (index >= size()) {
    fail("the curve uses {0} [{1}], counted from 0, but the number of {0}s is {2}", kind, index,
         size());
  }
  return data()[index];
}

Fit fit(const Table& table, std::string_view formula, const Loss& loss, const Options& options) {
  return timed_fit(loss, options, table, formula);
}

Fit fit(MatrixView x, VectorView y, const Loss& loss, const Options& options) {
  return timed_fit(loss, options, x, y);
}

Fit fit(MatrixView x, VectorView y, const CurveFunction& curve, const Loss& loss,
        const Options& options) {
  return timed_fit(loss, options, x, y, curve);
}

}  // namespace mest
