#include "framework/problem/objective.hpp"

#include "framework/kernels/row_buffer.hpp"
#include "framework/model/row_set.hpp"

namespace mest {

Objective::Objective(const Statement& statement, const Options& options)
    : statement_(statement),
      options_(options),
      tolerance_(options.tolerance),
      residuals_(make_row_buffer(statement.model->rows())) {
  layout_.coefficients = model().size();
  if (statement.joint_scale) {
    layout_.scales = statement.scale_model != nullptr ? statement.scale_model->size() : 1;
  }
  for (Index j = 0; j < std::ssize(loss().shapes()); ++j) {
    if (loss().is_estimated(j)) layout_.shapes.push_back(j);
  }
  // Wide smoothing looks like a sharper density, and would send a shape off to its bound.
  if (!layout_.shapes.empty()) first_smoothing_ = 1.0 / 32;
  lower_.resize(size());
  upper_.resize(size());
  for (Index j = 0; j < size(); ++j) release(j);
}

void Objective::pin(Index parameter, double value) {
  lower_[parameter] = upper_[parameter] = value;
}

void Objective::release(Index parameter) {
  lower_[parameter] = -infinity;
  upper_[parameter] = infinity;
  if (parameter < layout_.first_shape()) return;
  const ShapeScale map(loss().shapes()[layout_.shapes[parameter - layout_.first_shape()]]);
  lower_[parameter] = map.lowest(statement_.caps);
  upper_[parameter] = map.highest(statement_.caps);
}

void Objective::inherit(const Objective& earlier) {
  iterations_ += earlier.iterations_;
  passes_ += earlier.passes_;
  if (earlier.statement_.caps == Caps::near) return;
  for (Index j = layout_.first_shape(); j < size(); ++j) lift_caps(j);
}

bool Objective::lift_caps(Index parameter) {
  const double width = upper_[parameter] - lower_[parameter];
  statement_.caps = Caps::far;
  release(parameter);
  return upper_[parameter] - lower_[parameter] > width;
}

double Objective::scale(std::span<const double> x) const {
  // A scale model's first whitened column is 1, and its others have mean 0.
  return layout_.scales > 0 ? std::exp(x[coefficients()]) : scale_;
}

Vector Objective::row_scales(std::span<const double> x) const {
  if (statement_.scale_model == nullptr) return Vector::Constant(1, scale(x));
  const Matrix residuals = statement_.scale_model->gather(x.subspan(coefficients(), layout_.scales),
                                                          sample_rows(rows(), rows(), 0), 0);
  return (-residuals.col(0).head(rows())).array().exp();
}

std::vector<double> Objective::shapes(std::span<const double> x) const {
  std::vector<double> values(loss().values().begin(), loss().values().end());
  Index parameter = layout_.first_shape();
  for (const Index j : layout_.shapes) {
    values[j] = ShapeScale(loss().shapes()[j]).to_shape(x[parameter++]).value;
  }
  return values;
}

std::vector<double> Objective::parameters(const Vector& coefficients, double scale) const {
  std::vector<double> x = to_std(coefficients);
  x.resize(layout_.first_shape());
  if (layout_.scales > 0) x[layout_.coefficients] = std::log(scale);
  for (const Index j : layout_.shapes) {
    x.push_back(ShapeScale(loss().shapes()[j]).from_shape(loss().values()[j]));
  }
  return x;
}

Point Objective::point(std::span<const double> x, int shape_order) const {
  const Model* scale_model = statement_.scale_model;
  return {
      .model = model(),
      .prepared = model().prepare(head(x)),
      .scale_model = scale_model,
      .scale_prepared = scale_model != nullptr
                            ? scale_model->prepare(x.subspan(coefficients(), layout_.scales))
                            : Vector(),
      .scale = scale(x),
      .loss = BoundLoss(loss(), shapes(x), smoothing_, layout_.shapes.empty() ? 0 : shape_order)};
}

Matrix Objective::chain(std::span<const double> x) const {
  Matrix map = Matrix::Identity(size(), size());
  map.topLeftCorner(coefficients(), coefficients()) = model().whitening();
  if (statement_.scale_model != nullptr) {
    map.block(coefficients(), coefficients(), layout_.scales, layout_.scales) =
        statement_.scale_model->whitening();
  }
  Index parameter = layout_.first_shape();
  for (const Index j : layout_.shapes) {
    map(parameter, parameter) = ShapeScale(loss().shapes()[j]).to_shape(x[parameter]).slope;
    ++parameter;
  }
  return map;
}

}  // namespace mest
