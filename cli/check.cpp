#include "commands.hpp"

#include <mest/check.hpp>
#include <mest/error.hpp>

#include <fmt/core.h>

namespace mest::cli {

int run_check(const CheckArguments& arguments) {
  if (arguments.loss.name.empty() && arguments.loss.nll.empty() && arguments.loss.rho.empty()) {
    throw InputError("mest check needs a loss: a name, a TOML file, --nll or --rho");
  }
  const CheckReport report = check(arguments.loss.loss(), arguments.seed);
  fmt::print("{}", arguments.json ? to_json(report) + "\n" : summary(report));
  return report.sound() ? exit_success : exit_failure;
}

}  // namespace mest::cli
