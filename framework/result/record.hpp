// What a Fit holds, in the user's units unless it says otherwise.
#pragma once

#include <mest/result.hpp>

#include "framework/data/covariance_request.hpp"
#include "framework/formula/formula.hpp"
#include "framework/linear_algebra.hpp"
#include "framework/model/row_set.hpp"

#include <map>

namespace mest {

struct Interval {
  double lower;
  double upper;
};

/// The coefficients of the model or of its scale. An aliased one is NaN.
struct CoefficientSet {
  std::optional<Formula> formula;  ///< Absent for a matrix.
  bool intercept = true;
  /// Of a nonlinear model, whose inputs are `columns` columns and then the coefficients.
  std::optional<Expr> curve;
  /// Empty for the columns of a matrix.
  std::vector<std::string> names;
  Index columns = 0;
  std::vector<double> estimates;
  std::vector<double> std_errors;
  std::vector<double> covariance;
  /// For covariance_root(). The `kept` coefficients are map' x, where x has the covariance `of_x`.
  /// With no `of_x`, `map` is that root itself.
  struct Spread {
    Matrix map;
    Matrix of_x;
    std::vector<Index> kept;
  } spread;
  /// Those that are not the estimate plus or minus a multiple of its standard error.
  std::map<Index, Interval> intervals;

  [[nodiscard]] std::string name(Index j) const;
  /// Unless it has its own, that of Wald with this multiple.
  [[nodiscard]] Interval interval(Index j, double multiple) const;
};

enum class Precisions : std::uint8_t { none, weights, sigma };

struct FitRecord {
  explicit FitRecord(Loss asked) : loss(std::move(asked)) {}

  Loss loss;
  std::string formula;
  std::string solver;
  bool converged = false;
  std::string stop_reason;
  std::vector<std::string> warnings;
  int iterations = 0;
  int passes = 0;
  double seconds = 0;

  Index data_rows = 0;
  Index rows_dropped = 0;
  Index rank = 0;
  Index parameters = 0;
  std::shared_ptr<const RowSet> rows;
  Clusters clusters;

  CoefficientSet coefficients;
  CoefficientSet scale_coefficients;
  std::vector<Estimate> shapes;
  std::string covariance_kind;
  double degrees_of_freedom = 0;
  double level = 0;
  double scale = 0;
  double objective = 0;
  bool scale_is_known = false;
  Precisions precisions = Precisions::none;
  std::string precision_column;
  /// Only in a saved model: see noise_table().
  std::vector<double> noise_table;

  /// For each row in use, times its row scale, in units of `residual_unit`. A saved model has none.
  std::shared_ptr<const double[]> residuals;
  double residual_unit = 1;
  /// With a scale model, each such row's scale.
  std::vector<double> row_sigmas;
  /// In an exact fit, the residuals up to this are 0 but for rounding.
  double exact_residual = 0;

  /// The u of a row in use.
  [[nodiscard]] double standardised_residual(Index i) const {
    return residuals[i] * residual_unit / (row_sigmas.empty() ? scale : row_sigmas[i]);
  }
};

}  // namespace mest
