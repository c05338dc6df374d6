#pragma once

#include "framework/model/basis_model.hpp"

namespace mest {

/// The median of |u| under normal noise.
inline constexpr double normal_quartile = 0.6744897501960817;

/// Where most rows lie along a unit direction that far rows have stretched.
struct Core {
  Vector direction;
  double centre;
  double median_deviation;
};

struct ResistantFit {
  Vector x;
  double spread;  ///< The largest residual among the rows that it fits best.
  std::vector<Core> cores;
};

/// Concentration steps (Rousseeuw and Van Driessen, 2006) on a small sample: least squares on the
/// rows that fit best, again and again.
ResistantFit concentrate(const BasisModel& model, bool with_cores);

}  // namespace mest
