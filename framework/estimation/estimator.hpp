#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/model/linear_model.hpp"
#include "framework/problem/objective.hpp"

#include <memory>
#include <optional>

namespace mest {

/// What is to be fitted, as numbers in the caller's memory.
struct Regression {
  std::vector<VectorView> columns;
  VectorView response;
  bool intercept = true;
  /// The terms of a scale model, beside its intercept.
  std::optional<std::vector<VectorView>> scale_columns = {};
  std::optional<double> known_scale = {};
};

/// One regression on one set of rows: its models, its objective and its solver.
class Estimator {
 public:
  /// Null if the rows hold a value that is not finite. Throws InputError if the solver refuses.
  static std::unique_ptr<Estimator> create(const Regression& regression,
                                           const std::shared_ptr<const RowSet>& rows,
                                           const Loss& loss, const Options& options);

  Estimator(LinearModel model, std::optional<LinearModel> scale_model,
            std::optional<double> known_scale, const Statement& statement, const Options& options);
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;
  ~Estimator() = default;

  Solution solve();

  [[nodiscard]] const LinearModel& model() const { return model_; }
  [[nodiscard]] const std::optional<LinearModel>& scale_model() const { return scale_model_; }
  [[nodiscard]] bool scale_is_known() const { return known_scale_.has_value(); }
  [[nodiscard]] Objective& objective() { return objective_; }
  [[nodiscard]] const Solver& solver() const { return solver_; }

 private:
  [[nodiscard]] Statement completed(Statement statement) const;

  LinearModel model_;
  std::optional<LinearModel> scale_model_;
  std::optional<double> known_scale_;
  Objective objective_;
  const Solver& solver_;
};

/// The solver of this name or, for "auto", the highest bidder. Throws InputError if it refuses.
const Solver& choose_solver(std::string_view name, const Problem& problem);

}  // namespace mest
