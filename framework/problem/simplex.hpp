#pragma once

#include "framework/linear_algebra.hpp"

#include <optional>

namespace mest {

/// Minimise  sum_i rho(u_i - a_i' step) - outside' step,  where rho has the slope `low` < 0 to the
/// left of 0 and `high` > 0 to the right.
struct LinearProgramme {
  Matrix rows;  ///< The columns of a, then u, padded for the kernels.
  Index count;
  double low;
  double high;
  Vector outside;
  /// u is perturbed by up to this while pivoting, so that ties cannot make the search cycle.
  double jitter;
};

struct Vertex {
  Vector step;
  /// The dual solution: a slope of rho for each row, such that a' slopes + outside = 0.
  Vector slopes;
};

/// Nothing, if the programme is unbounded.
std::optional<Vertex> find_optimal_vertex(const LinearProgramme& programme);

}  // namespace mest
