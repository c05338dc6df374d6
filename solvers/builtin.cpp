#include "framework/builtin.hpp"

#include "solvers/solvers.hpp"

namespace mest {

std::vector<std::shared_ptr<const Solver>> builtin_solvers() {
  return {closed_form_solver(), irls_solver(), newton_solver(), ceres_solver(), lp_solver()};
}

}  // namespace mest
