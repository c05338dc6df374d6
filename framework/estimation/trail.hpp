// The points that one search has passed through. They show when it has come out on a plateau, and
// when a later search is only following it.
#pragma once

#include "framework/problem/objective.hpp"

namespace mest {

class Trail {
 public:
  /// A step that gains less log-likelihood than this is level.
  explicit Trail(double level_gain) : level_gain_(level_gain) {}

  /// After each iteration, whose last pass was at x.
  void add(Objective& objective, std::span<const double> x);

  /// Whether a shape is far on towards a limit, and each step gains next to nothing.
  [[nodiscard]] bool has_levelled() const { return level_steps_ >= 3; }
  /// Whether it is crawling, far from an objective that another search has reached.
  [[nodiscard]] bool lags_behind(double reached, Index rows) const;
  /// Whether x is so near that a search from there would go the same way.
  [[nodiscard]] bool passes(const Objective& objective, std::span<const double> x) const;

 private:
  double level_gain_;
  std::vector<Vector> points_;
  std::vector<double> objectives_;
  double first_level_gain_ = infinity;
  int level_steps_ = 0;
};

}  // namespace mest
