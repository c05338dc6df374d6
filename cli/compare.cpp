#include "arguments.hpp"
#include "outputs.hpp"
#include "progress_line.hpp"

#include <mest/compare.hpp>
#include <mest/output.hpp>
#include <mest/registry.hpp>
#include <mest/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace mest::cli {
namespace {

struct CompareArguments {
  ModelArguments model;
  std::vector<std::string> losses;
  TypedLossArguments typed;
  int folds = 0;
  std::string report;
  bool json = false;
};

// A warning that several fits share is given once.
void warn(const std::vector<Fit>& fits) {
  std::map<std::string, std::vector<std::string>> losses_by_warning;
  for (const Fit& fit : fits) {
    for (const std::string& warning : fit.warnings()) {
      losses_by_warning[warning].push_back(fit.loss().label());
    }
  }
  for (const auto& [warning, losses] : losses_by_warning) {
    const std::string whose =
        losses.size() == fits.size() ? "" : fmt::format("{}: ", fmt::join(losses, ", "));
    fmt::print(stderr, "mest: warning: {}{}\n", whose, warning);
  }
}

template <class Result>
int finish(const CompareArguments& given, const Result& result, const std::vector<Fit>& converged) {
  clear_progress_line();
  fmt::print("{}",
             given.json ? to_json(result, given.model.seconds_reading) + "\n" : summary(result));
  warn(converged);
  if (!given.report.empty()) write_file(given.report, report(result).html);
  if (!converged.empty()) return exit_success;
  fmt::print(stderr, "mest: no fit converged\n");
  return exit_failure;
}

int race_solvers(CompareArguments& given, const std::vector<Loss>& losses) {
  if (losses.size() > 1)
    throw InputError("--solver all races the solvers on one loss, not several");
  if (given.folds != 0) throw InputError("--solver all excludes --folds");
  const Loss loss = losses.empty() ? find_loss("gaussian") : losses.front();
  const Table table = given.model.read();
  const Race result = race(table, given.model.formula, loss, given.model.options);
  std::vector<Fit> converged;
  for (const SolverRun& run : result.runs) {
    if (run.fit.converged() && converged.empty()) converged.push_back(run.fit);
  }
  return finish(given, result, converged);
}

int rank_losses(CompareArguments& given, const std::vector<Loss>& losses) {
  const Table table = given.model.read();
  const Comparison result =
      compare(table, given.model.formula, losses, given.model.options, given.folds);
  std::vector<Fit> converged;
  converged.reserve(result.fits.size());
  for (const RankedFit& ranked : result.fits) converged.push_back(ranked.fit);
  const int status = finish(given, result, converged);
  for (const std::string& warning : result.warnings) {
    fmt::print(stderr, "mest: warning: {}\n", warning);
  }
  return status;
}

int run(CompareArguments& given) {
  std::vector<std::string> inputs = given.losses;
  inputs.push_back(given.model.data);
  check_outputs({given.report}, inputs);
  std::vector<Loss> losses;
  losses.reserve(given.losses.size() + 1);
  for (const std::string& name : given.losses) losses.push_back(named_loss(name));
  if (const std::optional<Loss> typed = given.typed.loss()) losses.push_back(*typed);
  given.model.options.on_progress = progress_line();
  return given.model.options.solver == "all" ? race_solvers(given, losses)
                                             : rank_losses(given, losses);
}

}  // namespace

Command compare_command() {
  const auto given = std::make_shared<CompareArguments>();
  Command command{
      "compare",
      "Rank noise models on the same data or, with --solver all, race the solvers",
      {R"(data.csv "y ~ x")", R"(data.csv "y ~ x" --loss gaussian --loss huber --folds 10)",
       R"(data.csv "y ~ x" --loss laplace --solver all)"},
      {{"--loss", "LOSS", "One to compare; repeat it for each [every noise model]", &given->losses},
       {"--folds", "K", "Cross-validate too, which gives robust losses a rank", &given->folds}},
      [given] { return run(*given); }};
  command.add(given->typed.arguments());
  command.add(given->model.arguments());
  command.add({{"--json", "", "Print the comparison as JSON", &given->json},
               report_argument(given->report)});
  return command;
}

}  // namespace mest::cli
