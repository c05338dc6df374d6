#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

/// A known scale may be far below the spread of the residuals. Then a loss with light tails
/// overflows, and one with heavy tails has a valley for every few rows. This gives a start for such
/// a fit, by lowering the scale in steps from where x is a fair start.
std::vector<double> annealed(Objective& objective, const Solver& solver, std::vector<double> x,
                             double widest_scale);

}  // namespace mest
