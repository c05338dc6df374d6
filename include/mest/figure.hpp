#pragma once

#include <limits>

namespace mest {

/// A figure measured on a sample, with its standard error. What does not exist is NaN.
struct Figure {
  double value = std::numeric_limits<double>::quiet_NaN();
  double error = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace mest
