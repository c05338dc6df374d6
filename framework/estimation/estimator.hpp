#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/estimation/start.hpp"
#include "framework/model/curve.hpp"
#include "framework/problem/objective.hpp"

#include <memory>
#include <optional>

namespace mest {

/// What is to be fitted, as numbers in the caller's memory.
struct Regression {
  std::vector<kernels::Source> columns;
  VectorView response;
  bool intercept = true;
  /// The terms of a scale model, beside its intercept.
  std::optional<std::vector<kernels::Source>> scale_columns = {};
  std::optional<double> known_scale = {};
  /// Whether the covariance is to rest on the rows' leverages.
  bool needs_leverages = false;
  /// Whether every row is to shape the coordinates, however wild it is.
  bool trusts_wild_rows = false;
  /// A nonlinear model of the columns, and its parameters' starts.
  std::shared_ptr<const Curve> curve = {};
  Vector start = {};

  [[nodiscard]] Index coefficients() const {
    return curve ? curve->size() : std::ssize(columns) + (intercept ? 1 : 0);
  }
};

/// One regression on one set of rows: its models, its objective and its solver.
class Estimator {
 public:
  /// A curve is anchored at `regression.start`. Null if some row has a value that is not finite.
  /// Throws InputError if the solver refuses.
  static std::unique_ptr<Estimator> create(const Regression& regression,
                                           const std::shared_ptr<const RowSet>& rows,
                                           const Loss& loss, const Options& options);

  Estimator(std::unique_ptr<BasisModel> model, std::unique_ptr<BasisModel> scale_model,
            std::optional<double> known_scale, const Loss& loss, const Options& options);

  Solution solve();

  [[nodiscard]] const BasisModel& model() const { return *model_; }
  [[nodiscard]] const BasisModel* scale_model() const { return scale_model_.get(); }
  [[nodiscard]] bool scale_is_known() const { return known_scale_.has_value(); }
  [[nodiscard]] Objective& objective() { return objective_; }
  [[nodiscard]] const Solver& solver() const { return solver_; }

 private:
  [[nodiscard]] Statement statement(const Loss& loss) const;
  [[nodiscard]] Starts starts() const;

  std::unique_ptr<BasisModel> model_;
  std::unique_ptr<BasisModel> scale_model_;
  std::optional<double> known_scale_;
  Objective objective_;
  const Solver& solver_;
};

struct Estimation {
  std::unique_ptr<Estimator> estimator;
  Solution solution;
};

/// Fits a linear model or a curve. Nothing, where Estimator::create gives nothing.
std::optional<Estimation> estimate(const Regression& regression,
                                   const std::shared_ptr<const RowSet>& rows, const Loss& loss,
                                   const Options& options);

/// The solver of this name or, for "auto", the highest bidder. Throws InputError if it refuses.
const Solver& choose_solver(std::string_view name, const Problem& problem);

}  // namespace mest
