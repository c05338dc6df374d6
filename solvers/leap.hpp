#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

namespace mest {

/// Takes a shape straight to its limit, once the steps show that it would only walk there.
class Leap {
 public:
  /// After a step to x, which has just been evaluated. True if x was moved on to a lower point.
  bool follow(Problem& problem, std::vector<double>& x, const Vector& step, Curvature curvature);

 private:
  double last_stride_ = 0;
  bool tried_ = false;
};

}  // namespace mest
