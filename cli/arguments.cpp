#include "arguments.hpp"

#include <mest/fit.hpp>
#include <mest/registry.hpp>
#include <mest/typed_loss.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace mest::cli {

std::vector<Argument> TypedLossArguments::arguments() {
  return {{"--nll", "EXPR", "A noise model: minus its log-density, in u", &nll},
          {"--rho", "EXPR", "A robust loss, in u", &rho},
          {"--param", "SHAPE", R"help(A shape: "NAME=START" or "NAME=START in (LOW, HIGH)")help",
           &params}};
}

std::optional<Loss> TypedLossArguments::loss() const {
  if (!nll.empty() && !rho.empty()) throw InputError("--nll excludes --rho");
  if (!nll.empty()) return typed_loss({.formula = nll, .shapes = params});
  if (!rho.empty()) return typed_loss({.formula = rho, .shapes = params, .robust = true});
  if (!params.empty()) {
    throw InputError("--param declares a shape of --nll or --rho, and needs one");
  }
  return std::nullopt;
}

std::optional<Loss> TypedLossArguments::or_named(const std::string& name) const {
  std::optional<Loss> typed = loss();
  if (name.empty()) return typed;
  if (typed) throw InputError("--loss excludes --nll and --rho");
  return named_loss(name);
}

std::vector<Argument> reading_arguments(ReadOptions& options) {
  return {{"--separator", "CHAR", "Between cells: a character, tab or space [found from the file]",
           &options.separator},
          {"--decimal", "CHAR", "The decimal mark: . or , [found from the file]", &options.decimal},
          {"--encoding", "NAME", "Of the file, such as windows-1252 [UTF-8]", &options.encoding}};
}

std::vector<Argument> ModelArguments::arguments() {
  std::vector<Argument> all{
      {"DATA", "FILE", "A table such as a CSV file, or - for standard input", &data},
      {"FORMULA", "", R"help(As in R: "y ~ a + log(b)")help", &formula},
      {"--start", R"("a=1,b=2")", "The parameters of a nonlinear formula", &start},
      {"--solver", "NAME", "auto, or one from mest list [auto]", &options.solver},
      {"--weights", "COLUMN", "Precisions: a row's scale is sigma / sqrt(w)",
       &options.weights.column},
      {"--sigma", "COLUMN", "Each row's known scale", &options.sigma.column},
      {"--scale", "VALUE", "One known scale for every row", &options.scale},
      {"--scale-model", R"("~ TERMS")", "The log of the scale is linear in these",
       &options.scale_model},
      {"--covariance", "KIND", "auto, model, hc0 to hc3, cluster(COLUMN) or bootstrap [auto]",
       &options.covariance},
      {"--replications", "N", "Of the bootstrap [1000]", &replications},
      {"--level", "X", "The confidence level of the intervals [0.95]", &options.level},
      {"--tolerance", "X", "How near the optimum a fit must end [1e-10]", &options.tolerance},
      {"--max-iterations", "N", "For each start [5000]", &options.max_iterations},
      {"--threads", "N", "It changes no bit of the answer [every core]", &options.threads},
      {"--seed", "N", "For subsamples and the bootstrap [1]", &options.seed}};
  std::ranges::move(reading_arguments(reading), std::back_inserter(all));
  return all;
}

Table ModelArguments::read() {
  if (replications && options.covariance != "bootstrap")
    throw InputError("--replications needs --covariance bootstrap");
  options.replications = replications.value_or(options.replications);
  if (!start.empty()) options.start = parse_start(start);
  reading.columns = columns_used(formula, options);
  reading.skipped = columns_removed(formula, options);
  reading.threads = options.threads;
  reading.on_progress = options.on_progress;
  const auto began = std::chrono::steady_clock::now();
  Table table = read_csv(data, reading);
  seconds_reading = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return table;
}

Argument report_argument(std::string& path) {
  return {"--report", "FILE", "Write a page of tables and plots, as one HTML file", &path};
}

}  // namespace mest::cli
