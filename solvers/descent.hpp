#pragma once

#include <mest/solver.hpp>

#include <cstdint>
#include <vector>

namespace mest {

enum class Metric : std::uint8_t {
  hessian,     ///< As cheap a Hessian as still gives fast convergence.
  reweighted,  ///< The weighted Gram matrix of IRLS, afresh at each step.
};

/// The loop that newton and irls share: a step in the metric, corrected by the last few steps as in
/// L-BFGS, and a line search. It is a SmoothMinimiser (see continuation.hpp).
bool descend(Problem& problem, std::vector<double>& x, Metric metric, double rough);

}  // namespace mest
