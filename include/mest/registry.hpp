// The losses and solvers that can be asked for by name. All of this is safe from any thread.
#pragma once

#include <mest/loss.hpp>
#include <mest/solver.hpp>

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace mest {

/// Both throw InputError if the name is taken.
void register_loss(const Loss& loss);
void register_solver(std::shared_ptr<const Solver> solver);

/// Reads "huber" or "quantile(tau=0.9)". Both throw InputError if there is no such name.
Loss find_loss(std::string_view text);
const Solver& find_solver(std::string_view name);

std::vector<Loss> registered_losses();
std::vector<const Solver*> registered_solvers();

/// As find_loss or, for a name that ends in ".toml", from that file in `folder`.
Loss named_loss(const std::string& name, const std::filesystem::path& folder = {});

}  // namespace mest
