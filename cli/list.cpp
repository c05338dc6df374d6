#include "command.hpp"

#include <mest/registry.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mest::cli {
namespace {

std::string signature(const Loss& loss) {
  std::vector<std::string> shapes;
  for (std::size_t j = 0; j < loss.shapes().size(); ++j) {
    const std::string_view name = loss.shapes()[j].name;
    shapes.push_back(loss.is_estimated(j) ? std::string(name)
                                          : fmt::format("{}={}", name, loss.values()[j]));
  }
  return shapes.empty() ? loss.name() : fmt::format("{}({})", loss.name(), fmt::join(shapes, ", "));
}

std::string suited_solvers(const Loss& loss) {
  std::vector<std::string> names;
  for (const Solver* solver : registered_solvers()) {
    if (!solver->refusal({loss.traits()})) names.push_back(solver->name());
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

int run_list() {
  for (const bool robust : {false, true}) {
    fmt::print("{}:\n",
               robust ? "Robust losses" : "Noise models (a shape with no value is estimated)");
    for (const Loss& loss : registered_losses()) {
      if (loss.traits().robust != robust) continue;
      fmt::print("  {:<28} {}\n  {:<28} solvers: {}\n", signature(loss), loss.summary(), "",
                 suited_solvers(loss));
    }
    fmt::print("\n");
  }
  fmt::print("Solvers:\n  {:<12} {}\n", "auto", "the fastest of these that takes the problem");
  for (const Solver* solver : registered_solvers()) {
    fmt::print("  {:<12} {}\n", solver->name(), solver->summary());
  }
  return exit_success;
}

}  // namespace

Command list_command() {
  return {"list", "List the losses and solvers, and which suits which", {""}, {}, run_list};
}

}  // namespace mest::cli
