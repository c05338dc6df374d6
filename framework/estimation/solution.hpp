#pragma once

#include "framework/numbers.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace mest {

class Objective;
class Solver;
struct Evaluation;

enum class Ending : std::uint8_t {
  converged,
  exact,  ///< Converged, with a scale of 0.
  out_of_iterations,
  stalled,
  not_finite,
  collapsed,
  no_fixed_point,
};

/// In the model's own coordinates and units.
struct Solution {
  std::vector<double> x;
  Ending ending = Ending::stalled;
  double distance = 0;
  double scale = not_a_number;
  double objective = not_a_number;
  bool limit_is_higher = false;  ///< The likelihood, at a bound of a shape.
  /// Some search was drawn through rows that the coordinates leave out, and could not follow.
  bool drawn_to_wild_rows = false;

  [[nodiscard]] bool converged() const {
    return ending == Ending::converged || ending == Ending::exact;
  }
};

/// How many times the last pass's curvature, or its squared gradient, exceeds what the rows that
/// made the coordinates could give.
double lopsidedness(const Objective& objective, const Evaluation& at);

/// Runs the solver from x, and has the framework judge where it stopped.
Solution run_solver(Objective& objective, const Solver& solver, std::vector<double> x);

/// Sets the scale and the objective from the loss itself, with no smoothing.
void evaluate_solution(Objective& objective, Solution& solution);

Solution exact_solution(Objective& objective, std::vector<double> x);

std::string stop_reason(const Solution& solution, const Objective& objective);

}  // namespace mest
