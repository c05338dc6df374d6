// What an Objective does between a solver's steps: count them, report them, and call a halt.
#include "framework/problem/objective.hpp"

namespace mest {

void Objective::begin_attempt(double least_scale,
                              std::function<bool(std::span<const double>)> futile) {
  futile_ = std::move(futile);
  attempt_began_ = iterations_;
  least_scale_ = least_scale;
}

bool Objective::out_of_iterations() const {
  return iterations_ - attempt_began_ >= options_.max_iterations;
}

// On an objective of its own, so that watching a solver changes nothing that the solver sees.
double Objective::final_objective(std::span<const double> x, double scale) const {
  Statement statement = statement_;
  if (statement.final_loss != nullptr) statement.loss = statement.final_loss;
  Objective witness(statement, options_);
  witness.set_scale(scale / statement.unit);
  return witness.evaluate(x, Curvature::none).objective;
}

bool Objective::report_iteration(std::span<const double> x) {
  ++iterations_;
  if (options_.on_iteration) {
    options_.on_iteration(
        {.number = iterations_,
         .passes = passes_,
         .objective = evaluate(x, Curvature::none).objective,
         .scale = scale(x) * statement_.unit,
         .smoothing = smoothing_,
         .objective_at = [&](double scale) { return final_objective(x, scale); }});
  }
  was_futile_ = was_futile_ || (futile_ && futile_(x));
  return !out_of_iterations() && scale(x) >= least_scale_ && !was_futile_;
}

}  // namespace mest
