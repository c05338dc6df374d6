// Tells the author of a loss whether it is sound: `std::cout << summary(check(MyNoise{}))`.
#pragma once

#include <mest/loss.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace mest {

struct Finding {
  std::string name;
  bool passed = false;
  std::string detail;
};

struct CheckReport {
  std::string loss;
  std::vector<Finding> findings;
  /// Of a slope under normal noise, relative to least squares, at the loss's values().
  double gaussian_efficiency = 0;
  /// Whether psi stays bounded, so that no one response can move the fit without limit.
  bool bounded_influence = false;

  [[nodiscard]] bool sound() const;
};

CheckReport check(const Loss& loss, std::uint64_t seed = 1);

std::string summary(const CheckReport& report);
std::string to_json(const CheckReport& report);

}  // namespace mest
