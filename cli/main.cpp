// Reads the arguments, runs a command, and turns errors into exit statuses.
#include "commands.hpp"

#include <mest/error.hpp>
#include <mest/plugin.hpp>
#include <mest/version.hpp>

#include <fmt/core.h>
#include <glog/logging.h>
#include <CLI/CLI.hpp>

#include <cstdio>

namespace mest::cli {
namespace {

constexpr auto examples = R"help(Examples:
  mest fit data.csv "y ~ x + log(z)"
  mest fit data.csv "y ~ ." --loss huber --covariance hc3
  mest fit data.csv "y ~ x + I(x^2)" --loss "quantile(tau=0.9)" --weights w --json
  mest fit data.csv "y ~ x" --loss student_t --scale-model "~ x"
  mest fit data.csv "y ~ x" --nll "abs(u)^b" --param "b=2 in (1, inf)"
  mest fit data.csv "y ~ a*exp(-b*x)" --start "a=1,b=0.1" --loss tukey
  mest check --nll "sqrt(1 + u^2)"
  mest list

Exit status: 0 for a converged fit, 1 for one that failed, 2 for bad usage or bad input.)help";

void add_loss(CLI::App& command, const char* flag, LossArguments& loss) {
  CLI::Option* name = command.add_option(
      flag, loss.name, "NAME, \"NAME(key=value, ...)\" or FILE.toml: see mest list");
  CLI::Option* nll =
      command.add_option("--nll", loss.nll, "A noise model: minus its log-density, in u");
  name->type_name("LOSS");
  nll->type_name("EXPR")->excludes(name);
  command.add_option("--rho", loss.rho, "A robust loss, in u")
      ->type_name("EXPR")
      ->excludes(name, nll);
  command
      .add_option("--param", loss.params,
                  "A shape: \"NAME=START\" or \"NAME=START in (LOW, HIGH)\"")
      ->type_name("SHAPE")
      ->allow_extra_args(false);
}

CLI::App* add_check(CLI::App& app, CheckArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("check", "Test a loss; the exit status is 1 if it is unsound");
  add_loss(*command, "LOSS,--loss", arguments.loss);
  command->add_option("--seed", arguments.seed, "For the samples that it is fitted to [1]")
      ->type_name("N");
  command->add_flag("--json", arguments.json, "Print the findings as JSON");
  return command;
}

CLI::App* add_fit(CLI::App& app, FitArguments& arguments) {
  CLI::App* command = app.add_subcommand("fit", "Fit one model to a CSV file");
  Options& options = arguments.options;
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command->add_option(name, value, help)->type_name(type);
  };
  add("DATA", arguments.data, "", "A CSV file, or - for standard input")->required();
  add("FORMULA", arguments.formula, "", "As in R: \"y ~ a + log(b)\"")->required();
  add_loss(*command, "--loss", arguments.loss);
  add("--start", arguments.start, "\"a=1,b=2\"", "The parameters of a nonlinear formula");
  add("--solver", options.solver, "NAME", "auto, closed-form, irls, newton, ceres or lp [auto]");
  add("--weights", options.weights.column, "COLUMN",
      "Precisions: a row's scale is sigma / sqrt(w)");
  add("--sigma", options.sigma.column, "COLUMN", "Each row's known scale");
  command
      ->add_option_function<double>(
          "--scale", [&](double scale) { options.scale = scale; }, "One known scale for every row")
      ->type_name("VALUE");
  add("--scale-model", options.scale_model, "\"~ TERMS\"",
      "The log of the scale is linear in these");
  add("--covariance", options.covariance, "KIND",
      "auto, model, hc0 to hc3, cluster(COLUMN) or bootstrap");
  add("--replications", options.replications, "N", "Of the bootstrap [1000]");
  add("--level", options.level, "X", "The confidence level of the intervals [0.95]");
  add("--tolerance", options.tolerance, "X", "How near the optimum a fit must end [1e-10]");
  add("--max-iterations", options.max_iterations, "N", "For each start [5000]");
  add("--threads", options.threads, "N", "It changes no bit of the answer [every core]");
  add("--seed", options.seed, "N", "For subsamples and the bootstrap [1]");
  command->add_flag("--json", arguments.json, "Print the fit as JSON");
  command->add_flag("--verbose", arguments.verbose, "Log each iteration to standard error");
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Regression as M-estimation: the right fit under any loss, with standard errors.",
               "mest");
  app.footer(examples);
  app.set_version_flag("--version", fmt::format("mest {}", version));
  app.require_subcommand(0, 1);
  FitArguments fit_arguments;
  const CLI::App* fit = add_fit(app, fit_arguments);
  const CLI::App* list =
      app.add_subcommand("list", "List the losses and solvers, and which suits which");
  CheckArguments check_arguments;
  const CLI::App* check = add_check(app, check_arguments);
  std::vector<std::string> plugins;
  for (CLI::App* command : app.get_subcommands({})) {
    command->add_option("--plugin", plugins, "Load losses or solvers from a shared library")
        ->type_name("FILE")
        ->allow_extra_args(false);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. See mest --help.", error.what()));
  }
  for (const std::string& plugin : plugins) load_plugin(plugin);
  if (check->parsed()) return run_check(check_arguments);
  if (fit->parsed()) return run_fit(std::move(fit_arguments));
  if (list->parsed()) return run_list();
  fmt::print(stderr, "{}", app.help());
  return exit_bad_input;
}

int report(const char* message, int status) {
  static_cast<void>(std::fprintf(stderr, "mest: %s\n", message));
  return status;
}

}  // namespace
}  // namespace mest::cli

int main(int argc, char** argv) {
  using namespace mest::cli;
  // Ceres logs through glog even when told to be silent.
  FLAGS_logtostderr = true;
  FLAGS_minloglevel = google::GLOG_FATAL;
  google::InitGoogleLogging(argv[0]);
  try {
    const int status = run(argc, argv);
    return std::fflush(stdout) == 0 ? status : report("cannot write the output", exit_failure);
  } catch (const mest::InputError& error) {
    return report(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return report("there is not enough memory", exit_failure);
  } catch (const std::exception& error) {
    return report(error.what(), exit_failure);
  }
}
