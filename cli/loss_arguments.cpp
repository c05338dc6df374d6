#include "commands.hpp"

#include <mest/error.hpp>
#include <mest/registry.hpp>
#include <mest/typed_loss.hpp>

namespace mest::cli {

Loss LossArguments::loss() const {
  if (!nll.empty()) return typed_loss({.formula = nll, .shapes = params});
  if (!rho.empty()) return typed_loss({.formula = rho, .shapes = params, .robust = true});
  if (!params.empty())
    throw InputError("--param declares a shape of --nll or --rho, and needs one");
  return name.ends_with(".toml") ? read_loss(name) : find_loss(name);
}

}  // namespace mest::cli
