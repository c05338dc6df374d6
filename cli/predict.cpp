#include "arguments.hpp"
#include "outputs.hpp"
#include "progress_line.hpp"

#include <mest/output.hpp>
#include <mest/predict.hpp>
#include <mest/saved_model.hpp>

#include <fmt/format.h>

namespace mest::cli {
namespace {

struct PredictArguments {
  std::string model;
  std::string data;
  std::string output;
  ReadOptions reading;
  PredictOptions options;
  bool no_intervals = false;
};

int run(PredictArguments& given) {
  if (given.output == "-") given.output.clear();
  check_outputs({given.output}, {given.model, given.data});
  const Fit fit = load(given.model);
  given.reading.columns = columns_used(fit);
  given.reading.keep_empty_rows = true;
  given.reading.threads = given.options.threads;
  given.reading.on_progress = progress_line();
  given.options.intervals = !given.no_intervals;
  const Predictions found = predict(fit, read_csv(given.data, given.reading), given.options);
  const auto text = [&](const TextSink& sink) { write_csv(found, sink); };
  clear_progress_line();
  if (given.output.empty()) {
    // main() reports a write that failed.
    text([](std::string_view piece) {
      static_cast<void>(std::fwrite(piece.data(), 1, piece.size(), stdout));
    });
  } else {
    stream_file(given.output, text);
  }
  for (const std::string& warning : found.warnings)
    fmt::print(stderr, "mest: warning: {}\n", warning);
  return exit_success;
}

}  // namespace

Command predict_command() {
  const auto given = std::make_shared<PredictArguments>();
  Command command{
      "predict",
      "Apply a saved model to new rows, and print CSV",
      {"model.json new.csv"},
      {{"MODEL", "FILE", "From mest fit --save", &given->model},
       {"DATA", "FILE", "A table such as a CSV file, or - for standard input", &given->data},
       {"--level", "X", "The confidence level of the intervals [the fit's]", &given->options.level},
       {"--no-intervals", "", "Print the predictions alone", &given->no_intervals},
       {"--output", "FILE", "Write here, and not to standard output", &given->output},
       {"--threads", "N", "[every core]", &given->options.threads}},
      [given] { return run(*given); }};
  command.add(reading_arguments(given->reading));
  return command;
}

}  // namespace mest::cli
