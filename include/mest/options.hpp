#pragma once

#include <mest/progress.hpp>
#include <mest/views.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mest {

/// One value for each row: the name of a column of the table, or a vector. That is read in place,
/// so it must outlive the fit, unless it is a temporary, which is copied.
struct RowValues {
  std::string column;
  std::optional<VectorView> values;
  std::shared_ptr<std::vector<double>> copy;

  RowValues() = default;
  RowValues(const char* name) : column(name) {}
  RowValues(std::string name) : column(std::move(name)) {}
  RowValues(VectorView vector) : values(vector) {}
  template <HoldsDoubles T>
  RowValues(const T& vector) : values(vector) {}
  template <OwnsDoubles T>
  RowValues(const T&& temporary)
      : copy(std::make_shared<std::vector<double>>(temporary.data(),
                                                   temporary.data() + temporary.size())) {
    values = *copy;
  }

  [[nodiscard]] bool given() const { return !column.empty() || values.has_value(); }
};

/// What a solver reports after each of its iterations.
struct Iteration {
  int number = 0;
  int passes = 0;  ///< Passes over the rows so far.
  double objective = 0;
  double scale = 0;
  double smoothing = 0;  ///< The width in u over which a kink is rounded off, if it is.
  /// The objective here with no smoothing and, unless the solver is moving it, at another scale.
  /// It makes a pass of its own, and may be called only during the report.
  std::function<double(double scale)> objective_at = {};
};

/// A parameter of a nonlinear model, and where its search begins.
struct Parameter {
  std::string name;
  double start = 0;
};

/// Reads "a=1, b=0.1". Throws InputError.
std::vector<Parameter> parse_start(std::string_view text);

/// How much of the uncertainty a fit works out. What it skips is NaN.
enum class Inference : std::uint8_t {
  none,
  coefficients,  ///< All but the intervals of the shapes.
  full,
};

struct Options {
  /// These make a formula nonlinear: "y ~ a * exp(-b * x)" with {{"a", 1}, {"b", 0.1}}.
  std::vector<Parameter> start = {};

  /// Precision weights: row i has scale sigma / sqrt(w_i), under every loss. 0 leaves the row out.
  RowValues weights = {};
  /// Known scales, one for each row or one for all. No scale is then estimated.
  RowValues sigma = {};
  std::optional<double> scale = {};
  /// "~ TERMS": the log of the scale is linear in these columns of the table.
  std::string scale_model = {};

  /// "auto", or the name of a registered solver.
  std::string solver = "auto";
  /// "auto", "model", "hc0" to "hc3", "cluster(COLUMN)" or "bootstrap".
  std::string covariance = "auto";
  Inference inference = Inference::full;
  /// Labels for a clustered covariance, where they are no column of a table.
  RowValues cluster = {};
  /// Of the bootstrap, whose draws depend on `seed`.
  int replications = 1000;
  /// The confidence level of the intervals.
  double level = 0.95;

  /// For a fit from a matrix, which then needs no column of ones. A formula speaks for itself.
  bool intercept = true;

  /// How near the optimum a converged fit must be: see Verdict::distance.
  double tolerance = 1e-10;
  int max_iterations = 5000;
  /// 0 takes every core. The count never changes a bit of the answer.
  int threads = 0;
  std::uint64_t seed = 1;
  /// Called on the thread that runs the fit.
  std::function<void(const Iteration&)> on_iteration = {};
  /// Called at each pass over the rows, and for each bootstrap replicate.
  OnProgress on_progress = {};
};

}  // namespace mest
