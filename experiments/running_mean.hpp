// Means with their standard errors, in constant memory, by Welford's (1962) updates.
#pragma once

#include <mest/figure.hpp>

#include <cmath>

namespace mest {

struct RunningMean {
  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of squared deviations from the mean.

  void add(double value) { merge({1, value, 0}); }

  void merge(const RunningMean& more) {
    if (more.count == 0) return;
    const double change = more.mean - mean;
    const double share = more.count / (count + more.count);
    // Past an infinite value the update would give NaN, where the mean is infinite.
    mean += std::isinf(mean) ? more.mean : change * share;
    squares += more.squares + (count * share * change * change);
    count += more.count;
  }

  [[nodiscard]] Figure figure(double unit = 1) const {
    if (count == 0) return {};
    return {unit * mean, unit * std::sqrt(squares / (count * (count - 1)))};
  }

  /// The square root of the mean. Its error is the delta method's.
  [[nodiscard]] Figure root(double unit = 1) const {
    const auto [value, error] = figure();
    return {unit * std::sqrt(value), error == 0 ? 0 : unit * error / (2 * std::sqrt(value))};
  }
};

/// The ratio of the means of two values that come in pairs. Its error is the delta method's.
struct RunningRatio {
  RunningMean top;
  RunningMean bottom;
  double products = 0;  ///< The sum of the products of their deviations.

  void add(double above, double below) {
    const double change = above - top.mean;
    top.add(above);
    bottom.add(below);
    products += change * (below - bottom.mean);
  }

  [[nodiscard]] Figure figure() const {
    const double ratio = top.mean / bottom.mean;
    const double squares = top.squares - (2 * ratio * products) + (ratio * ratio * bottom.squares);
    const bool only_rounding = squares < 1e-12 * top.squares;
    return {ratio,
            std::sqrt((only_rounding ? 0 : squares) / (top.count * (top.count - 1))) / bottom.mean};
  }
};

}  // namespace mest
