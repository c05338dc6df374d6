// A loss typed as text, with no compiler. It runs on the same engine as a functor, and its traits
// are found by probing the formula. All of these throw InputError.
#pragma once

#include <mest/loss.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace mest {

/// typed_loss({.formula = "(df+1)/2 * log1p(u^2/df)", .shapes = {"df=5 in (0, inf)"}})
struct TypedLoss {
  /// In u and the shapes: minus the log-density, up to a term free of u, or else a robust rho.
  std::string formula;
  /// "NAME=START" or "NAME=START in (LOW, HIGH)" to estimate one; "NAME=VALUE fixed" not to.
  std::vector<std::string> shapes = {};
  bool robust = false;
  std::string name = "typed";
  std::string summary = {};
};

Loss typed_loss(const TypedLoss& text);

/// From a TOML file with `name`, `nll` or `rho`, and optionally `params` and `summary`.
Loss read_loss(const std::filesystem::path& path);

}  // namespace mest
