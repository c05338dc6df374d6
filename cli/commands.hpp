// The commands, each of which returns the exit status.
#pragma once

#include <mest/options.hpp>

#include <string>

namespace mest::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

struct FitArguments {
  std::string data;
  std::string formula;
  std::string loss = "gaussian";
  Options options;
  bool json = false;
  bool verbose = false;
};

int run_fit(FitArguments arguments);
int run_list();

}  // namespace mest::cli
