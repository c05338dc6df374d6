#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

namespace mest {

/// In scales, as a root mean square over the rows.
inline constexpr double largest_redescending_step = 0.25;

/// Whether a few rows have most of the curvature because they lean on a steep side of the loss.
bool faces_wall(const Problem& problem, const Evaluation& at);

/// Where the steps along a direction lead, and how long they may be. Near a shape's limit, the
/// objective is a parabola in exp(-|t|), and not in the mapped shape t. There the path bends, so
/// that the other parameters keep in step with that.
class Path {
 public:
  Path(const Problem& problem, std::span<const double> x, const Evaluation& here,
       const Vector& direction);

  /// Lengths are multiples of the direction.
  [[nodiscard]] double first() const { return first_; }
  [[nodiscard]] double longest() const { return longest_; }

  void go(double length, std::vector<double>& to) const;
  /// Of the objective, by the length.
  [[nodiscard]] double slope(double length, const Evaluation& there) const;

 private:
  /// The share of the way to its limit that a shape goes in a length of 1.
  [[nodiscard]] double outwards(Index j) const {
    return x_[j] > 0 ? direction_[j] : -direction_[j];
  }

  const Problem& problem_;
  std::span<const double> x_;
  const Vector& direction_;
  std::vector<Index> bent_;
  double first_ = 1;
  double longest_ = infinity;
};

}  // namespace mest
