// A likelihood can have several maxima, false stationary points, limits at the shapes' bounds and
// a spike at scale 0. This tells them apart, and keeps the best interior maximum.
#pragma once

#include "framework/estimation/solution.hpp"
#include "framework/estimation/spike.hpp"
#include "framework/estimation/trail.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// The parameters from `first` on along which the likelihood curves too little for a maximum.
std::vector<Index> undetermined(Objective& objective, std::span<const double> x, Index first);

/// Whether outliers overwhelm a loss with light tails at x, so that no search should start there.
bool is_hopeless(Objective& objective, std::span<const double> x);

class Search {
 public:
  enum class Keep : std::uint8_t { best, all };  ///< Which maxima are followed to their end.

  Search(Objective& objective, const Solver& solver, Keep keep = Keep::best)
      : objective_(objective), solver_(solver), keep_(keep) {}

  void try_from(std::vector<double> x);
  /// From x with each shape moved either way.
  void try_other_shapes(const std::vector<double>& x);
  /// First holds the parameters from `first` up to `last`, while the others move to suit them.
  void try_holding(Index first, Index last, std::vector<double> x);
  /// Later tries end if the scale falls below this.
  void give_up_below(double scale) { hopeless_scale_ = scale; }

  /// From now on a linear model's try ends where wild rows take over its curvature and, once there
  /// is a result, none begins where they overwhelm the loss.
  void beware_of_wild_rows() { wary_ = true; }

  [[nodiscard]] const Solution& best() const { return best_->solution; }
  /// At a maximum or on the plateau before a limit.
  [[nodiscard]] bool has_arrived() const { return best_->arrived(); }
  [[nodiscard]] bool found_interior() const {
    return best_->interior && !best_->peak.rests_on_few_rows;
  }
  /// Those whose shapes differ, the best first.
  [[nodiscard]] const std::vector<Solution>& interior_maxima() const { return interior_; }

  /// The best, with any shape that the likelihood no longer feels put at its limit. One that may be
  /// a spike must beat the limits that are reached from `start`.
  Solution finish(const std::vector<double>& start);

 private:
  struct Attempt {
    Solution solution;
    bool interior = false;
    bool levelled = false;  ///< It stopped on a plateau, short of a limit of the shapes.
    Peak peak = {};

    [[nodiscard]] bool arrived() const { return solution.converged() || levelled; }
    [[nodiscard]] bool beats(const Attempt& other) const;
  };

  bool shuns(std::span<const double> x);
  bool is_drawn(std::span<const double> x);
  void make_hopeful(std::vector<double>& x);
  bool lift_caps(const Solution& solution);
  bool has_collapsed(const Solution& solution, double least_scale, double small_scale);
  bool is_outclassed(std::span<const double> x);
  /// It is given up if it crawls far above the objective `to_match`.
  Attempt run(std::vector<double> x, bool may_level = true, double to_match = infinity);
  void assess(Attempt& attempt, double least_scale, double first_scale);
  std::optional<Attempt> try_limit(std::vector<double> x, Index shape, double most,
                                   const std::function<bool(const Attempt&)>& accept = {});
  Attempt moved_to_limits(Attempt attempt);
  Attempt settled(Attempt attempt);
  std::optional<Attempt> limit_that_beats(const Peak& peak, const std::vector<double>& start);

  Objective& objective_;
  const Solver& solver_;
  Keep keep_;
  std::optional<Attempt> best_;
  std::optional<Attempt> best_broad_;  // Of those that rest on more than a few rows.
  std::vector<Solution> interior_;
  std::vector<Trail> trails_;  // Of the searches that got somewhere, with nothing held.
  bool wary_ = false;
  bool drawn_ = false;  // To wild rows.
  double hopeless_scale_ = 0;
  double least_rounding_ = infinity;  // At any of the starts.
  double least_ = infinity;           // Of the objectives that converged on more than a few rows.
};

}  // namespace mest
