#include "framework/inference/profile_search.hpp"

#include "framework/estimation/estimator.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double soft_shape = 3;       // As it is mapped.
constexpr double close_enough = 5e-3;  // To the contour, in the root of the deviance.

class Profile {
 public:
  Profile(const Statement& statement, const Contour& contour)
      : options_{.tolerance = 0.01 / std::sqrt(real(statement.model->rows())),
                 .max_iterations = 300},
        objective_(statement, options_),
        solver_(choose_solver("auto", objective_)),
        best_(contour.best),
        critical_root_(contour.critical_root),
        hard_edge_(contour.hard_edge),
        wide_smoothing_(objective_.first_smoothing()) {
    objective_.set_scale(best_.scale);
  }

  double end(const std::vector<double>& estimate, Index parameter, double first_step) {
    const double bound =
        (first_step > 0 ? objective_.upper_bounds() : objective_.lower_bounds())[parameter];
    const double room = std::abs(bound - estimate[parameter]);
    const double sign = first_step > 0 ? 1 : -1;
    const double longest_stride = std::isfinite(bound) ? 3 : infinity;
    std::vector<double> inside_x = estimate;
    Probe inside;
    Probe outside{infinity, infinity};
    double distance = std::min(std::abs(first_step), longest_stride);
    for (int probes = 0; probes < 40; ++probes) {
      if (inside.distance >= room) return sign * infinity;
      distance = std::min(distance, room);
      std::vector<double> x = inside_x;
      objective_.pin(parameter, x[parameter] = estimate[parameter] + (sign * distance));
      const Probe probe{distance, root_of_deviance(x, parameter)};
      const Probe before = inside;
      if (probe.root < critical_root_) inside_x = std::move(x);
      (probe.root < critical_root_ ? inside : outside) = probe;
      distance = next_distance(before, inside, outside, probes);
      distance = std::min(distance, inside.distance + longest_stride);
      if (std::abs(probe.root - critical_root_) < close_enough ||
          outside.distance < 1.001 * inside.distance)
        break;
    }
    return estimate[parameter] + (sign * distance);
  }

 private:
  struct Probe {
    double distance = 0;
    double root = 0;
  };

  // The root of the deviance is nearly straight, so secants find its crossing quickly.
  [[nodiscard]] double next_distance(Probe before, Probe inside, Probe outside, int probes) const {
    const auto crossing = [&](Probe a, Probe b) {
      return a.distance +
             ((critical_root_ - a.root) * (b.distance - a.distance) / (b.root - a.root));
    };
    if (outside.distance == infinity) {
      return inside.root > before.root ? std::min(crossing(before, inside), 4 * inside.distance)
                                       : 4 * inside.distance;
    }
    const bool near = std::min(critical_root_ - inside.root, outside.root - critical_root_) < 0.1;
    if (outside.root == infinity || (probes % 3 == 2 && !near))
      return (inside.distance + outside.distance) / 2;
    return crossing(inside, outside);
  }

  // Near a hard edge a small move can put rows outside the density, and on few rows another shape
  // may then fit better. So a point ends the interval only if searches from the loss's own shapes,
  // and on very few rows from the far side, agree.
  double root_of_deviance(std::vector<double>& x, Index pinned) {
    const std::vector<double> from = x;
    const Index first_shape = objective_.layout().first_shape();
    const Index count = objective_.size() - first_shape;
    const Vector soft = view(from).tail(count).cwiseMax(-soft_shape).cwiseMin(soft_shape);
    // A solver only creeps along a wall, so it starts from a soft one, and hardens it on the way.
    if (hard_edge_) view(x).tail(count) = soft;
    objective_.set_first_smoothing(0);
    double root = minimised_root(x);
    const bool has_rivals = hard_edge_ && objective_.rows() <= 500;
    if (pinned >= first_shape || count == 0 || (!has_rivals && root < infinity)) return root;

    const std::vector<double> own =
        objective_.parameters(Vector::Zero(objective_.coefficients()), 1);
    std::vector<Vector> others{view(own).tail(count)};
    if (objective_.rows() <= 200)
      others.emplace_back(-view(best_.x).tail(count).cwiseSign() * soft_shape / 2);
    objective_.set_first_smoothing(wide_smoothing_);
    for (const Vector& shapes : others) {
      if (root < critical_root_ - close_enough) break;
      std::vector<double> afresh = from;
      view(afresh).tail(count) = shapes;
      // The scale must first come to suit them, or it would draw them back.
      for (Index j = first_shape; j < objective_.size(); ++j) objective_.pin(j, afresh[j]);
      minimised_root(afresh);
      for (Index j = first_shape; j < objective_.size(); ++j) objective_.release(j);
      const double other = minimised_root(afresh);
      if (other < root) x = std::move(afresh);
      root = std::min(root, other);
    }
    return root;
  }

  double minimised_root(std::vector<double>& x) {
    objective_.begin_attempt(1e-6 * best_.scale);
    solver_.minimise(objective_, x);
    objective_.set_smoothing(0);
    const double drop = objective_.evaluate(x, Curvature::none).objective - best_.objective;
    return std::sqrt(std::max(2 * drop, 0.0));
  }

  const Options options_;  // Its tolerance leaves the deviance right to about 1e-4.
  Objective objective_;
  const Solver& solver_;
  const Solution& best_;
  double critical_root_;
  bool hard_edge_;
  double wide_smoothing_;
};

}  // namespace

double profile_end(const Statement& statement, const Contour& contour,
                   const std::vector<double>& estimate, Index parameter, double first_step) {
  return Profile(statement, contour).end(estimate, parameter, first_step);
}

}  // namespace mest
