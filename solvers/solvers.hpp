#pragma once

#include <mest/solver.hpp>

#include <memory>

namespace mest {

std::shared_ptr<const Solver> closed_form_solver();
std::shared_ptr<const Solver> irls_solver();
std::shared_ptr<const Solver> newton_solver();
std::shared_ptr<const Solver> ceres_solver();
std::shared_ptr<const Solver> lp_solver();

}  // namespace mest
