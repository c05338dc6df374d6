#include "commands.hpp"

#include <mest/fit.hpp>

#include <fmt/core.h>
#include <glog/logging.h>

#include <chrono>

namespace mest::cli {
namespace {

void log_iteration(const Iteration& iteration) {
  LOG(INFO) << fmt::format("iteration {}: objective {:.15g}, scale {:.8g}, passes {}",
                           iteration.number, iteration.objective, iteration.scale, iteration.passes)
            << (iteration.smoothing > 0 ? fmt::format(", smoothing {:.2g}", iteration.smoothing)
                                        : "");
}

}  // namespace

int run_fit(FitArguments arguments) {
  const Loss loss = arguments.loss.loss();
  if (!arguments.start.empty()) arguments.options.start = parse_start(arguments.start);
  if (arguments.verbose) {
    FLAGS_minloglevel = google::GLOG_INFO;
    arguments.options.on_iteration = log_iteration;
  }
  const auto start = std::chrono::steady_clock::now();
  const Table table = read_csv(arguments.data, arguments.options.threads);
  const std::chrono::duration<double> reading = std::chrono::steady_clock::now() - start;

  const Fit result = fit(table, arguments.formula, loss, arguments.options);
  fmt::print("{}", arguments.json ? to_json(result, reading.count()) + "\n" : summary(result));
  for (const std::string& warning : result.warnings())
    fmt::print(stderr, "mest: warning: {}\n", warning);
  if (result.converged()) return exit_success;
  fmt::print(stderr, "mest: the fit did not converge: {}\n", result.stop_reason());
  return exit_failure;
}

}  // namespace mest::cli
