// The candidates for an S-estimate that are worth refining.
#pragma once

#include "framework/estimation/start.hpp"

namespace mest {

/// Leaves those of least scale, in order. Two that have found one minimum are one candidate.
void keep_best(std::vector<Start>& candidates, std::size_t count);

class Shortlist {
 public:
  /// A sample can rank two valleys wrongly, and its many candidates from one would crowd out the
  /// other. So `with_rival`, the best outside the best one's valley is kept too.
  Shortlist(std::size_t length, bool with_rival) : length_(length), with_rival_(with_rival) {}

  /// The scale that a candidate must beat to be of any interest.
  [[nodiscard]] double to_beat() const;
  void add(Start candidate);

  [[nodiscard]] const std::vector<Start>& best() const { return best_; }
  /// If there is one that comes near this scale.
  [[nodiscard]] std::optional<Start> rival(double scale) const;

 private:
  std::size_t length_;
  bool with_rival_;
  std::vector<Start> best_;
  Start rival_{{}, infinity};
};

}  // namespace mest
