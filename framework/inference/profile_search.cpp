#include "framework/inference/profile_search.hpp"

#include "framework/estimation/estimator.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double soft_shape = 3;  // As it is mapped.
// A search whose scale falls to this share of the fit's is bound for a spike.
constexpr double spike_share = 0.25;
// To the contour, in the root of the deviance, for a last step by a secant and by the slope.
constexpr double close_enough = 5e-3;
constexpr double close_by_slope = 0.03;

Vector clamped(const Vector& shapes, double reach) {
  return shapes.cwiseMax(-reach).cwiseMin(reach);
}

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
      const auto [root, slope] = root_of_deviance(x, parameter);
      const Probe probe{distance, root};
      const Probe before = inside;
      if (probe.root < critical_root_) inside_x = std::move(x);
      (probe.root < critical_root_ ? inside : outside) = probe;
      // The deviance grows as a power of the distance: 2 in the usual theory, and 1 at an edge.
      const double power = 2 * sign * slope * distance / square(root);
      distance *= std::pow(critical_root_ / root, 2 / power);
      const bool follows_power = power > 0.5 && power < 4 && probes < 4 &&
                                 distance > inside.distance && distance < outside.distance;
      if (!follows_power) distance = next_distance(before, inside, outside, probes);
      distance = std::min(distance, inside.distance + longest_stride);
      if (std::abs(probe.root - critical_root_) < (follows_power ? close_by_slope : close_enough) ||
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

  struct Height {
    double root;   // Of the deviance.
    double slope;  // Of the objective, along the profile.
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

  [[nodiscard]] Vector shapes_in(std::span<const double> x) const {
    return view(x).tail(std::ssize(objective_.layout().shapes));
  }

  // Near a hard edge a small move can put rows outside the density, and another shape may then fit
  // better. So a point ends the interval only if searches from these shapes agree.
  [[nodiscard]] std::vector<Vector> rival_shapes(std::span<const double> found, double root) const {
    std::vector<Vector> rivals;
    const Vector edge = shapes_in(best_.x);
    const Index rows = objective_.rows();
    // A wall that is thinner than the gaps between rows leads on to the limit.
    if (hard_edge_ && shapes_in(found) != edge)
      rivals.push_back(clamped(edge, 1 + std::log(real(rows))));
    if (root < infinity && !(hard_edge_ && rows <= most_profiled_rows)) return rivals;
    rivals.push_back(shapes_in(objective_.parameters(Vector::Zero(objective_.coefficients()), 1)));
    if (rows <= 200) rivals.emplace_back(-edge.cwiseSign() * soft_shape / 2);
    return rivals;
  }

  Height root_of_deviance(std::vector<double>& x, Index pinned) {
    const std::vector<double> from = x;
    const Index first_shape = objective_.layout().first_shape();
    const Index count = objective_.size() - first_shape;
    const bool is_held = count == 0 || objective_.is_pinned(first_shape);
    // A solver only creeps along a wall, so it starts from a soft one, and hardens it on the way.
    if (hard_edge_ && !is_held) view(x).tail(count) = clamped(shapes_in(from), soft_shape);
    objective_.set_first_smoothing(0);
    const bool moves_shapes = pinned < first_shape && !is_held;
    const bool may_spike = moves_shapes && !objective_.loss().traits().convex;
    least_scale_ = (may_spike ? spike_share : 1e-6) * best_.scale;
    const auto is_spike = [&](std::span<const double> at) {
      return may_spike && objective_.scale(at) < least_scale_;
    };
    Height height = minimised(x, pinned);
    if (!moves_shapes) return height;
    // The likelihood is unbounded there, so from here on the shapes stay where they were.
    if (is_spike(x)) {
      hold_shapes(x = from);
      return root_of_deviance(x, pinned);
    }

    // To narrow a smoothing would move a wall.
    if (!hard_edge_) objective_.set_first_smoothing(wide_smoothing_);
    for (const Vector& shapes : rival_shapes(x, height.root)) {
      if (height.root < critical_root_ - close_by_slope) break;
      std::vector<double> afresh = from;
      view(afresh).tail(count) = shapes;
      // The scale must first come to suit them, or it would draw them back.
      hold_shapes(afresh);
      minimise(afresh);
      for (Index j = first_shape; j < objective_.size(); ++j) objective_.release(j);
      const Height other = minimised(afresh, pinned);
      if (!(other.root < height.root) || is_spike(afresh)) continue;
      x = std::move(afresh);
      height = other;
    }
    return height;
  }

  void hold_shapes(std::span<const double> x) {
    for (Index j = objective_.layout().first_shape(); j < objective_.size(); ++j)
      objective_.pin(j, x[j]);
  }

  void minimise(std::vector<double>& x) {
    objective_.begin_attempt(least_scale_);
    solver_.minimise(objective_, x);
    objective_.set_smoothing(0);
  }

  Height minimised(std::vector<double>& x, Index pinned) {
    minimise(x);
    const double slope = slope_of_profile(x, pinned);
    const double drop = objective_.evaluate(x, Curvature::none).objective - best_.objective;
    return {std::sqrt(std::max(2 * drop, 0.0)), slope};
  }

  // Beside a wall, what is left of the other gradients would swamp it, so their step is allowed
  // for.
  double slope_of_profile(std::span<const double> x, Index pinned) {
    const Evaluation& at = objective_.evaluate_as_judged(x);
    if (at.objective == infinity) return not_a_number;
    const auto& [free, factor] = objective_.free_hessian();
    if (!factor) return not_a_number;
    return at.gradient[pinned] -
           factor->solve(entries_at(at.gradient, free)).dot(hessian_of(at)(free, pinned));
  }

  const Options options_;  // Its tolerance leaves the deviance right to about 1e-4.
  Objective objective_;
  const Solver& solver_;
  const Solution& best_;
  double critical_root_;
  bool hard_edge_;
  double wide_smoothing_;
  double least_scale_ = 0;
};

}  // namespace

double profile_end(const Statement& statement, const Contour& contour,
                   const std::vector<double>& estimate, Index parameter, double first_step) {
  return Profile(statement, contour).end(estimate, parameter, first_step);
}

}  // namespace mest
