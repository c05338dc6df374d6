#include "framework/loss/bound_loss.hpp"

#include "framework/kernels/block.hpp"
#include "framework/loss/definition.hpp"

#include <algorithm>
#include <cmath>

namespace mest {

BoundLoss::BoundLoss(const Loss& loss, std::span<const double> shapes, double smoothing,
                     int shape_order)
    : loss_(loss), shape_order_(shape_order) {
  parameters_.reserve(shapes.size() + 1);
  parameters_.assign(shapes.begin(), shapes.end());
  parameters_.push_back(smoothing);
  if (loss.definition().spec().block) return;
  program_ = &loss.definition().rows(loss, shape_order, smoothing > 0);
  bound_ = program_->bind(parameters_);
}

std::span<const double> BoundLoss::shapes() const {
  return {parameters_.data(), parameters_.size() - 1};
}

Index BoundLoss::outputs() const {
  const Index count = std::ssize(shapes());
  return 3 + (shape_order_ * count) + (shape_order_ == 2 ? count * (count + 1) / 2 : 0);
}

Index BoundLoss::cost() const {
  return 2 * outputs() + (program_ != nullptr ? program_->cost() : 50);
}

LossBlock BoundLoss::evaluate(const double* u, Index count, double* outputs) const {
  const LossBlock block{{u, u + count}, shapes(), shape_order_, outputs, kernels::block_stride};
  if (program_ != nullptr) {
    program_->run(bound_, u, outputs, count);
  } else {
    loss_.definition().spec().block->evaluate(block);
  }
  for (Index j = 0; j < this->outputs() && count % kernels::lanes != 0; ++j) {
    double* column = outputs + (j * block.stride);
    std::fill(column + count, column + kernels::padded(count), 0.0);
  }
  return block;
}

void BoundLoss::evaluate_all(std::span<const double> residuals, double scale,
                             const Visitor& visit) const {
  const Block block(1 + outputs());
  const double factor = 1 / scale;
  for_each_block(0, std::ssize(residuals), 0, 1, [&](kernels::Rows rows) {
    const Index whole = rows.count - (rows.count % kernels::lanes);
    kernels::active().multiply(&residuals[rows.first], nullptr, factor, whole, block[0]);
    for (Index i = whole; i < kernels::padded(rows.count); ++i)
      block[0][i] = i < rows.count ? residuals[rows.first + i] * factor : 0;
    visit(rows.first, evaluate(block[0], rows.count, block[1]));
  });
}

LossValues BoundLoss::at(double u) const {
  const Block memory(1 + outputs());
  std::fill_n(memory[0], kernels::lanes, u);
  const LossBlock block = evaluate(memory[0], 1, memory[1]);
  return {*block.rho(), *block.psi(), *block.psi_slope()};
}

void BoundLoss::reweight(const LossBlock& block, double psi_at_zero, double* weights) {
  const Index count = std::ssize(block.u);
  kernels::active().reweight(block.u.data(), block.psi(), block.psi_slope(), psi_at_zero,
                             kernels::padded(count), weights);
  std::fill(weights + count, weights + kernels::padded(count), 0.0);
}

}  // namespace mest
