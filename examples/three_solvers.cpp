// One problem through three solvers. The same test judges each, so they end at the same optimum.
#include <mest/mest.hpp>

#include <fmt/format.h>

int main() {
  const mest::Table plant = mest::read_csv("examples/data/stackloss.csv");
  bool all_converged = true;
  fmt::print("{:<8}{:>18}{:>12}{:>8}\n", "solver", "objective", "iterations", "passes");
  for (const char* solver : {"lp", "irls", "ceres"}) {
    const mest::Fit fit = mest::fit(plant, "stack_loss ~ .", mest::Laplace{}, {.solver = solver});
    fmt::print("{:<8}{:>18.10f}{:>12}{:>8}\n", solver, fit.objective(), fit.iterations(),
               fit.passes());
    all_converged &= fit.converged();
  }
  return all_converged ? 0 : 1;
}
