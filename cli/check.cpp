#include "arguments.hpp"

#include <mest/check.hpp>
#include <mest/error.hpp>

#include <fmt/format.h>

namespace mest::cli {
namespace {

struct CheckArguments {
  std::string loss;
  TypedLossArguments typed;
  std::uint64_t seed = 1;
  bool json = false;
};

int run(const CheckArguments& given) {
  const std::optional<Loss> loss = given.typed.or_named(given.loss);
  if (!loss) throw InputError("mest check needs a loss: a name, a TOML file, --nll or --rho");
  const CheckReport report = check(*loss, given.seed);
  fmt::print("{}", given.json ? to_json(report) + "\n" : summary(report));
  return report.sound() ? exit_success : exit_failure;
}

}  // namespace

Command check_command() {
  const auto given = std::make_shared<CheckArguments>();
  Command command{"check",
                  "Test a loss; the exit status is 1 if it is unsound",
                  {"student_t", R"help(--nll "sqrt(1 + u^2)")help"},
                  {{"LOSS,--loss", "LOSS", R"help(NAME, "NAME(key=value, ...)" or FILE.toml)help",
                    &given->loss}},
                  [given] { return run(*given); }};
  command.add(given->typed.arguments());
  command.add({{"--seed", "N", "For the samples that it is fitted to [1]", &given->seed},
               {"--json", "", "Print the findings as JSON", &given->json}});
  return command;
}

}  // namespace mest::cli
