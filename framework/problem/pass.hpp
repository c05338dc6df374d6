// The pass over the rows. For each block that stays in cache it forms the residuals and the loss,
// and hands them to whatever is being summed.
#pragma once

#include "framework/kernels/block.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/model/model.hpp"

#include <functional>
#include <span>

namespace mest {

/// Where a pass is made: the models at their parameters, and the loss at its shapes.
struct Point {
  const Model& model;
  Vector prepared;
  /// Gives minus the log of each row's scale as its residual. Without it, all rows have `scale`.
  const Model* scale_model;
  Vector scale_prepared;
  double scale;
  BoundLoss loss;
};

/// One block. Every column has `padded` rows, and is 0 past `count`.
struct RowBlock {
  Index first;
  Index count;
  Index padded;
  /// -du / d coefficient is `z_factor` times these columns, before whitening.
  kernels::Columns z;
  double z_factor;
  /// d log(scale) / d parameter, before whitening: a column of ones where there is no scale model.
  kernels::Columns scale_columns;
  const double* inverse_scale;  ///< Null where there is no scale model.
  const double* residual;
  const double* u;
  LossBlock loss;
};

using BlockSum = std::function<void(const RowBlock& block, double* sums)>;

/// `sums` must start at zero. `extra_cost` is what `add` costs a row, in columns read.
void pass_over_rows(const Point& point, Index extra_cost, std::span<double> sums,
                    const BlockSum& add);

}  // namespace mest
