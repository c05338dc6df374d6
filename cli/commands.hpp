// The commands, each of which returns the exit status.
#pragma once

#include <mest/loss.hpp>
#include <mest/options.hpp>

#include <string>
#include <vector>

namespace mest::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// A loss by name, from a file, or typed.
struct LossArguments {
  std::string name;
  std::string nll = {};
  std::string rho = {};
  std::vector<std::string> params = {};

  [[nodiscard]] Loss loss() const;
};

struct CheckArguments {
  LossArguments loss;
  std::uint64_t seed = 1;
  bool json = false;
};

struct FitArguments {
  std::string data;
  std::string formula;
  LossArguments loss{"gaussian"};
  std::string start;
  Options options;
  bool json = false;
  bool verbose = false;
};

int run_fit(FitArguments arguments);
int run_check(const CheckArguments& arguments);
int run_list();

}  // namespace mest::cli
