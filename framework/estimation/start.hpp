// Starting values from a small sample of the rows, which outliers in x or y do not capture.
#pragma once

#include "framework/estimation/concentration.hpp"
#include "framework/model/basis_model.hpp"

#include <optional>
#include <vector>

namespace mest {

struct Start {
  Vector x;
  double scale;  ///< Positive, even where most residuals are 0.
};

struct Starts {
  /// Least squares and a resistant fit, the better first. Any that follow are less likely.
  std::vector<Start> candidates;
  bool disagree = false;
  /// They lie far apart, yet fit most rows equally well.
  bool are_rivals = false;
  /// A fit through much of the sample, to rounding, if one turned up.
  std::optional<Vector> exact = {};
  /// Found along with the resistant fit.
  std::vector<Core> cores = {};
};

/// A start at x itself, with the scale of its residuals in a sample.
Start start_at(const BasisModel& model, const Vector& x);

/// x with its first coordinate moved to where the residuals lie thickest, and the scale of those.
Start start_at_densest(const Model& model, Vector x);

/// How much a fit can depend on its start.
enum class Terrain : std::uint8_t {
  one_optimum,  ///< Least squares serves alone, unless outliers have spoiled it.
  may_vary,
  far_rows_may_hold,  ///< A likelihood that is not convex, whose search also needs the cores.
};

/// The intercept of each start leaves this share of the residuals below 0.
Starts find_starts(const BasisModel& model, double share_below, Terrain terrain);

}  // namespace mest
