#include "framework/loss/probing.hpp"

#include "framework/loss/bound_loss.hpp"
#include "framework/loss/shape_scale.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mest {
namespace {

bool near(double a, double b, double size) {
  return a == b || std::abs(a - b) <= 1e-9 * (size + std::abs(a));
}

// A place other than 0 where a value rises by more than its slope explains, however short the step.
std::optional<double> jump_of(const BoundLoss& bound, double LossValues::* value,
                              double LossValues::* slope) {
  const auto jump = [&](double from, double to) {
    const LossValues a = bound.at(from);
    const LossValues b = bound.at(to);
    return std::abs(b.*value - a.*value - (std::midpoint(a.*slope, b.*slope) * (to - from)));
  };
  const std::vector<double>& points = probe_points();
  for (std::size_t i = 1; i < points.size(); ++i) {
    double from = points[i - 1];
    double to = points[i];
    if (from < 0 && to > 0) continue;
    const double least =
        (1e-6 * (std::abs(bound.at(from).*value) + std::abs(bound.at(to).*value))) + 1e-12;
    while (jump(from, to) > least) {
      const double middle = std::midpoint(from, to);
      if (to - from < 1e-12 * std::abs(middle)) {
        const bool support_ends = !std::isfinite(bound.at(middle * (1 + 1e-9)).rho);
        if (support_ends) break;
        return middle;
      }
      (jump(from, middle) > jump(middle, to) ? to : from) = middle;
    }
  }
  return std::nullopt;
}

}  // namespace

const std::vector<double>& probe_points() {
  static const std::vector<double> points = [] {
    std::vector<double> made;
    for (int i = -100; i < 100; ++i) made.push_back(0.01 * std::sinh(0.1227 * (i + 0.5)));
    return made;
  }();
  return points;
}

std::vector<std::vector<double>> probe_shapes(const Loss& loss) {
  std::vector<std::vector<double>> probes{{loss.values().begin(), loss.values().end()}};
  for (std::size_t j = 0; j < loss.shapes().size(); ++j) {
    if (!loss.is_estimated(j)) continue;
    const ShapeScale map(loss.shapes()[j]);
    for (const double move : {-3.1, -1.1, 1.1, 3.1}) {
      std::vector<double> moved = probes.front();
      moved[j] = map.to_shape(map.from_shape(moved[j]) + move).value;
      probes.push_back(std::move(moved));
    }
  }
  return probes;
}

double power_at_zero(const Loss& loss, std::span<const double> shapes) {
  const BoundLoss bound(loss, shapes);
  if (!std::isfinite(bound.at(1e-5).rho + bound.at(-1e-5).rho)) return 2;  // No row can lie at 0.
  const auto rise = [&](double u) { return bound.at(u).psi - bound.at(-u).psi; };
  const double power = 1 + (std::log10(rise(1e-5) / rise(1e-7)) / 2);
  // Rounded, so that |u|^1.5 gives 1.5 and not a hair less. A loss that is flat here is smooth.
  return std::isfinite(power) ? std::round(power * 1e4) / 1e4 : 2;
}

std::optional<double> kink_off_centre(const Loss& loss, std::span<const double> shapes) {
  return jump_of(BoundLoss(loss, shapes), &LossValues::psi, &LossValues::psi_slope);
}

std::optional<double> jump_in_value(const Loss& loss, std::span<const double> shapes) {
  return jump_of(BoundLoss(loss, shapes), &LossValues::rho, &LossValues::psi);
}

Traits observed_traits(const Loss& loss) {
  Traits traits{true, true, true, true, true, loss.traits().robust};
  for (const std::vector<double>& shapes : probe_shapes(loss)) {
    const BoundLoss bound(loss, shapes);
    const LossValues left = bound.at(-1);
    const LossValues right = bound.at(1);
    const double size = std::abs(left.psi) + std::abs(right.psi);
    traits.smooth &= power_at_zero(loss, shapes) >= 1.99 && !kink_off_centre(loss, shapes);
    traits.piecewise_linear &= left.psi < 0 && right.psi > 0;
    traits.quadratic &= right.psi > 0;
    double last_psi = -HUGE_VAL;
    for (const double u : probe_points()) {
      const LossValues at = bound.at(u);
      if (!std::isfinite(at.rho) || !std::isfinite(at.psi)) {
        traits.symmetric &= !std::isfinite(bound.at(-u).rho + bound.at(-u).psi);
        traits.quadratic = traits.piecewise_linear = false;
        continue;
      }
      traits.symmetric &= near(at.rho, bound.at(-u).rho, size);
      traits.convex &= at.psi >= last_psi || near(at.psi, last_psi, size);
      traits.quadratic &= near(at.psi, u * right.psi, 0);
      traits.piecewise_linear &= near(at.psi, u > 0 ? right.psi : left.psi, 0);
      last_psi = at.psi;
    }
  }
  return traits;
}

Loss with_observed_traits(LossSpec spec) {
  spec.traits = observed_traits(Loss(spec));
  if (spec.block) spec.traits.smooth = true;  // Only a formula can be smoothed.
  return Loss(std::move(spec));
}

}  // namespace mest
