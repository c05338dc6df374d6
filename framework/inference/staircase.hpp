#pragma once

#include "framework/loss/bound_loss.hpp"

#include <cstdint>
#include <vector>

namespace mest {

/// Exact draws from exp(-rho(u)), by rejection from a staircase in log|u| over the quadrature's
/// panels. The loss must outlive it.
class Staircase {
 public:
  explicit Staircase(const BoundLoss& loss);

  [[nodiscard]] std::vector<double> sample(Index count, std::uint64_t seed) const;

 private:
  struct Stair {
    double from;
    double to;
    double sign;
    double log_height;
  };

  static constexpr int parts = 256;

  [[nodiscard]] const Stair& stair_at(double share) const;

  const BoundLoss& loss_;
  std::vector<Stair> stairs_;
  std::vector<double> areas_;        // Cumulative.
  std::vector<Index> first_stairs_;  // Of equal parts of the area, to spare a search.
};

}  // namespace mest
