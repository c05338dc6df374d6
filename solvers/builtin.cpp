#include "framework/builtin.hpp"

namespace mest {

// Each is defined in the solver's own file.
std::shared_ptr<const Solver> closed_form_solver();
std::shared_ptr<const Solver> irls_solver();
std::shared_ptr<const Solver> newton_solver();
std::shared_ptr<const Solver> ceres_solver();
std::shared_ptr<const Solver> lp_solver();

std::vector<std::shared_ptr<const Solver>> builtin_solvers() {
  return {closed_form_solver(), irls_solver(), newton_solver(), ceres_solver(), lp_solver()};
}

}  // namespace mest
