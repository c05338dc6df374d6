#include "framework/loss/shape_scale.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

constexpr double near_bound = -16;  // About 1e-7 from it.

double near_infinity(Caps caps) { return caps == Caps::near ? 12 : 150; }

}  // namespace

ShapeScale::Mapped ShapeScale::to_shape(double t) const {
  if (std::isfinite(above_) && std::isfinite(below_)) {
    const double share = 1 / (1 + std::exp(-t));
    const double slope = (below_ - above_) * share / (1 + std::exp(t));
    return {above_ + ((below_ - above_) * share), slope, slope * (1 - 2 * share)};
  }
  if (std::isfinite(above_)) return {above_ + std::exp(t), std::exp(t), std::exp(t)};
  if (std::isfinite(below_)) return {below_ - std::exp(-t), std::exp(-t), -std::exp(-t)};
  return {std::sinh(t), std::cosh(t), std::sinh(t)};
}

double ShapeScale::from_shape(double value) const {
  double t = std::isfinite(above_) || std::isfinite(below_) ? 0 : std::asinh(value);
  if (std::isfinite(above_)) t += std::log(value - above_);
  if (std::isfinite(below_)) t -= std::log(below_ - value);
  return std::clamp(t, lowest(), highest());
}

double ShapeScale::lowest(Caps caps) const {
  return std::isfinite(above_) ? near_bound : -near_infinity(caps);
}

double ShapeScale::highest(Caps caps) const {
  return std::isfinite(below_) ? -near_bound : near_infinity(caps);
}

}  // namespace mest
