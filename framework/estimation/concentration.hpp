#pragma once

#include "framework/model/basis_model.hpp"

namespace mest {

struct ResistantFit {
  Vector x;
  double spread;  ///< The largest residual among the rows that it fits best.
};

/// Concentration steps (Rousseeuw and Van Driessen, 2006) on a small sample: least squares on the
/// rows that fit best, again and again.
ResistantFit concentrate(const BasisModel& model);

}  // namespace mest
