#include "framework/estimation/trail.hpp"

#include <algorithm>

namespace mest {

void Trail::add(Objective& objective, std::span<const double> x) {
  const Index shapes = std::ssize(objective.layout().shapes);
  const double move = points_.empty() ? 0 : (view(x) - points_.back()).tail(shapes).norm();
  points_.emplace_back(view(x));
  if (!objective.loss().traits().smooth) return;
  const double before = objectives_.empty() ? infinity : objectives_.back();
  const double gain =
      before - objectives_.emplace_back(objective.evaluate(x, Curvature::none).objective);
  if (shapes == 0) return;
  const bool far_out = view(x).tail(shapes).lpNorm<Eigen::Infinity>() > 3;
  const bool level = far_out && move > 0.01 && gain < level_gain_;
  // Gains that grow are those of a search that is leaving the plateau.
  if (level && (level_steps_ == 0 || gain > first_level_gain_)) {
    level_steps_ = 0;
    first_level_gain_ = gain;
  }
  level_steps_ = level ? level_steps_ + 1 : 0;
}

bool Trail::lags_behind(double reached, Index rows) const {
  constexpr std::size_t recent = 8;
  if (objectives_.size() <= recent) return false;
  const double gap = objectives_.back() - reached;
  return gap > real(rows) / 4 && *(objectives_.rbegin() + recent) - objectives_.back() < gap / 100;
}

bool Trail::passes(const Objective& objective, std::span<const double> x) const {
  const Index p = objective.coefficients();
  // Under a convex loss, the coefficients have one optimum for each value of the shapes.
  const bool convex = objective.loss().traits().convex && !objective.structure().nonlinear;
  const double error = objective.scale(x) * std::sqrt(real(p) / real(objective.rows()));
  Vector nearness = Vector::Constant(objective.size(), 1 / 0.1);
  nearness.head(p).setConstant(1 / (error * (convex ? 1 : 0.3)));
  // With few rows for each coefficient, many valleys lie side by side.
  if (objective.rows() < 20 * p) nearness *= 10;
  for (std::size_t k = 0; k < points_.size(); ++k) {
    const auto offset = (view(x) - points_[k]).cwiseProduct(nearness);
    const auto step = (points_[k > 0 ? k - 1 : 0] - points_[k]).cwiseProduct(nearness);
    const double along = std::clamp(offset.dot(step) / (step.squaredNorm() + epsilon), 0.0, 1.0);
    if ((offset - along * step).squaredNorm() < 1) return true;
  }
  return false;
}

}  // namespace mest
