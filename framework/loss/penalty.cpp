#include <mest/penalty.hpp>

#include "framework/fail.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/loss/probing.hpp"
#include "framework/numbers.hpp"

#include <boost/math/tools/roots.hpp>

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

double find_mode(const BoundLoss& bound) {
  const std::vector<double>& points = probe_points();
  const auto lowest = std::ranges::min_element(points, {}, [&](double u) {
    const double rho = bound.at(u).rho;
    return std::isnan(rho) ? infinity : rho;
  });
  const auto psi = [&](double u) { return bound.at(u).psi; };
  if (bound.loss().traits().symmetric && bound.at(0).rho <= bound.at(*lowest).rho) return 0;
  if (lowest == points.begin() || lowest + 1 == points.end() ||
      !(psi(lowest[-1]) <= 0 && psi(lowest[1]) >= 0)) {
    fail("the loss `{}` has no minimum", bound.loss().label());
  }
  const auto narrow = [](double a, double b) { return b - a <= 1e-15 * (std::abs(a) + 1e-6); };
  return boost::math::tools::bisect(psi, lowest[-1], lowest[1], narrow).first;
}

}  // namespace

struct Penalty::State {
  State(Loss given, double given_scale)
      : loss(std::move(given)),
        bound(loss, loss.values(), loss.traits().smooth ? 0 : 1e-6),
        scale(given_scale),
        mode(find_mode(bound)),
        least(bound.at(mode).rho) {}

  Loss loss;
  BoundLoss bound;
  double scale;
  double mode;
  double least;
};

Penalty::Penalty(const Loss& loss, double scale) {
  if (!(scale > 0 && scale < infinity))
    fail("the scale is {} but must be above 0 and finite", scale);
  state_ = std::make_shared<const State>(loss, scale);
}

bool Penalty::is_symmetric() const { return state_->loss.traits().symmetric; }

std::array<double, 3> Penalty::of_square(double square) const {
  const double variance = state_->scale * state_->scale;
  const double u = std::sqrt(square) / state_->scale;
  const LossValues at = state_->bound.at(u);
  const double weight = u > 0 ? at.psi / u : at.psi_slope;
  const double cost = 2 * std::max(at.rho - state_->least, 0.0);
  const double first = std::max(weight / variance, 0.0);
  const double second = (at.psi_slope - weight) / (2 * square * variance);
  // A cost that no step would accept, but that many blocks can still add up.
  if (!std::isfinite(cost + first)) return {1e290, 0, 0};
  return {cost, first, first > 0 && u > 1e-6 && std::isfinite(second) ? second : 0};
}

std::optional<Penalty::Root> Penalty::signed_root(double residual) const {
  const double u = residual / state_->scale;
  const double from_mode = u - state_->mode;
  const LossValues at = state_->bound.at(u);
  const double cost = at.rho - state_->least;
  Root root{std::copysign(std::sqrt(2 * cost), from_mode), 0};
  if (cost <= 1e-9 * std::abs(state_->least)) {
    // The subtraction has lost its digits, and the loss is a parabola this near to its minimum.
    root.slope = std::sqrt(std::max(at.psi_slope, 0.0));
    root.value = root.slope * from_mode;
  } else {
    root.slope = at.psi / root.value;
  }
  root.slope /= state_->scale;
  if (!std::isfinite(root.value + root.slope)) return std::nullopt;
  return root;
}

}  // namespace mest
