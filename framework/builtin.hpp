// What the registry starts with. losses/ and solvers/ define these, so that the framework includes
// neither.
#pragma once

#include <mest/loss.hpp>
#include <mest/solver.hpp>

#include <memory>
#include <vector>

namespace mest {

std::vector<Loss> builtin_losses();
std::vector<std::shared_ptr<const Solver>> builtin_solvers();

}  // namespace mest
