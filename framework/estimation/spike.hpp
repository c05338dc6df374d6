// Any p rows can be fitted exactly, and among many rows a few more lie near that fit by chance. A
// density with a narrow peak then has a maximum beside its spike at scale 0, whose standard errors
// are as false as the spike's.
#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

/// How tightly a maximum holds the coefficients.
struct Peak {
  double objective = infinity;
  double curvature = 0;
  Index coefficients = 0;
  bool rests_on_few_rows = false;

  /// Whether it is far sharper than a rival, and no higher than such a chance explains.
  [[nodiscard]] bool is_spike_beside(const Peak& rival) const;
};

Peak peak_at(Objective& objective, std::span<const double> x);

}  // namespace mest
