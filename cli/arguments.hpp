// The groups of arguments that several commands share.
#pragma once

#include "command.hpp"

#include <mest/loss.hpp>
#include <mest/options.hpp>
#include <mest/read.hpp>

namespace mest::cli {

/// --nll, --rho and --param.
struct TypedLossArguments {
  std::string nll;
  std::string rho;
  std::vector<std::string> params;

  [[nodiscard]] std::vector<Argument> arguments();
  /// Nothing if none was typed.
  [[nodiscard]] std::optional<Loss> loss() const;
  /// The typed loss or the named one, of which there may not be both.
  [[nodiscard]] std::optional<Loss> or_named(const std::string& name) const;
};

/// --separator, --decimal and --encoding.
std::vector<Argument> reading_arguments(ReadOptions& options);

/// DATA, FORMULA and all that states a fit but its loss.
struct ModelArguments {
  std::string data;
  std::string formula;
  std::string start;
  std::optional<int> replications;
  Options options;
  ReadOptions reading;
  double seconds_reading = 0;

  [[nodiscard]] std::vector<Argument> arguments();
  /// Completes `options`, and reads the columns that they and the formula use.
  [[nodiscard]] Table read();
};

/// --report.
Argument report_argument(std::string& path);

}  // namespace mest::cli
