#include "framework/problem/derivatives.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr Index moment_count = 6;

// The sums hold the moments, the gradient, and the upper triangle of the Hessian. The factors of
// -z_factor that du / d coefficient brings are left until the end.
class BlockDerivatives {
 public:
  BlockDerivatives(const Layout& layout, const RowBlock& block, double* sums)
      : layout_(layout),
        block_(block),
        loss_(block.loss),
        moments_(sums),
        gradient_(sums + moment_count),
        hessian_(gradient_ + layout.size()) {}

  void add_gradient() const {
    moments_[0] += dot(loss_.rho());
    moments_[1] += dot(loss_.psi(), loss_.psi());
    moments_[2] += dot(loss_.psi_slope());
    moments_[3] += dot(loss_.psi(), block_.u);
    moments_[4] += dot(loss_.psi_slope(), loss_.psi_slope());
    kernel_.project(block_.z, loss_.psi(), block_.padded, gradient_);
    if (layout_.scales > 0) {
      // d / d log(scale) = 1 - psi u. The first of the scale's columns is its intercept.
      kernel_.multiply(loss_.psi(), block_.u, -1, block_.padded, work_[0]);
      add(work_[0], block_.scale_columns[0], work_[0]);
      kernel_.project(block_.scale_columns, work_[0], block_.padded,
                      gradient_ + layout_.coefficients);
    }
    for (Index j = 0; j < std::ssize(layout_.shapes); ++j) {
      gradient_[layout_.first_shape() + j] += dot(loss_.rho_by(layout_.shapes[j]));
    }
  }

  void add_coefficient_curvature(Curvature curvature, double psi_at_zero) const {
    const double* weights = loss_.psi_slope();
    if (curvature == Curvature::reweighted) {
      BoundLoss::reweight(loss_, psi_at_zero, work_[0]);
      weights = work_[0];
      moments_[5] += dot(weights);
    }
    kernel_.cross(block_.z, block_.z, weights, block_.padded, true, hessian_, layout_.size());
  }

  void add_model_curvature(const Point& point, double* sums) const {
    const Index count = point.model.second_derivatives();
    const Block second(count);
    point.model.load_second(point.prepared, {block_.first, block_.count}, second[0]);
    kernel_.multiply(loss_.psi(), block_.inverse_scale, 1, block_.padded, work_[0]);
    kernel_.project(second.columns(0, count), work_[0], block_.padded, sums);
  }

  void add_scale_curvature() const {
    // With m = -(psi' u + psi): d psi / d log(scale) = m, and d (1 - psi u) / d log(scale) = -m u.
    double* mixed = work_[0];
    kernel_.multiply(loss_.psi_slope(), block_.u, 1, block_.padded, mixed);
    add(mixed, loss_.psi(), mixed);
    for (Index k = 0; k < layout_.scales; ++k) {
      kernel_.multiply(mixed, block_.scale_columns[k], -1, block_.padded, work_[1]);
      add_column(layout_.coefficients + k, work_[1], k + 1);
    }
  }

  void add_shape_curvature() const {
    for (Index j = 0; j < std::ssize(layout_.shapes); ++j) {
      const Index column = layout_.first_shape() + j;
      add_column(column, loss_.psi_by(layout_.shapes[j]), layout_.scales);
      for (Index k = 0; k <= j; ++k) {
        hessian_[(column * layout_.size()) + layout_.first_shape() + k] +=
            dot(loss_.rho_by(layout_.shapes[j], layout_.shapes[k]));
      }
    }
  }

 private:
  [[nodiscard]] double dot(const double* a, const double* b = nullptr) const {
    return kernel_.dot(a, b, block_.padded);
  }
  void add(const double* a, const double* b, double* out) const {
    const double one = 1;
    kernel_.combine({a, 1}, &one, b, block_.padded, out);
  }

  // The column of a parameter that changes psi by `psi_change`, down to its `scales`th scale row.
  void add_column(Index column, const double* psi_change, Index scales) const {
    double* out = hessian_ + (column * layout_.size());
    kernel_.project(block_.z, psi_change, block_.padded, out);
    kernel_.multiply(psi_change, block_.u, -1, block_.padded, work_[1]);
    kernel_.project({block_.scale_columns.data, scales}, work_[1], block_.padded,
                    out + layout_.coefficients);
  }

  const kernels::Table& kernel_ = kernels::active();
  const Block work_{2};
  const Layout& layout_;
  const RowBlock& block_;
  const LossBlock& loss_;
  double* moments_;
  double* gradient_;
  double* hessian_;
};

}  // namespace

Derivatives sum_derivatives(const Point& point, const Layout& layout, Curvature curvature,
                            double* residuals, const BlockVisitor& visit) {
  const Index size = layout.size();
  const Index coefficients = layout.coefficients;
  const bool row_by_row = curvature == Curvature::exact || curvature == Curvature::reweighted;
  const bool second_order = row_by_row || (curvature == Curvature::pooled && size > coefficients);
  const double psi_at_zero = curvature == Curvature::reweighted ? point.loss.at(0).psi : 0;
  const Index seconds = curvature == Curvature::exact ? point.model.second_derivatives() : 0;
  const Index first_second = moment_count + size + (second_order ? size * size : 0);
  std::vector<double> sums(first_second + seconds);
  const auto add = [&](const RowBlock& block, double* chunk_sums) {
    std::copy_n(block.residual, block.count, residuals + block.first);
    const BlockDerivatives derivatives(layout, block, chunk_sums);
    derivatives.add_gradient();
    if (row_by_row) derivatives.add_coefficient_curvature(curvature, psi_at_zero);
    if (second_order && layout.scales > 0) derivatives.add_scale_curvature();
    if (second_order) derivatives.add_shape_curvature();
    if (seconds > 0) derivatives.add_model_curvature(point, chunk_sums + first_second);
    if (visit) visit(block);
  };
  pass_over_rows(point, row_by_row ? size * size / 16 : 0, sums, std::cref(add));

  const double factor = point.scale_model != nullptr ? -1 : -1 / point.scale;
  Derivatives result{{sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]},
                     view(sums).segment(moment_count, size),
                     {},
                     {}};
  result.gradient.head(coefficients) *= factor;
  result.second = factor * view(sums).tail(seconds);
  if (second_order) {
    result.hessian = Eigen::Map<Matrix>(&sums[moment_count + size], size, size);
    mirror_upper(result.hessian);
    result.hessian.topRows(coefficients) *= factor;
    result.hessian.leftCols(coefficients) *= factor;
  } else if (curvature == Curvature::pooled) {
    result.hessian = Matrix::Zero(size, size);
  }
  return result;
}

}  // namespace mest
