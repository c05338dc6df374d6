#include "framework/problem/derivatives.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr Index moment_count = 6;

// Where each part lies among the sums. The border is the gradient and then, at second order, the
// Hessian's columns for the scale and the shapes.
struct Places {
  Places(const Point& point, const Layout& layout, Curvature curvature)
      : border_columns(curvature == Curvature::none ? 1 : 1 + layout.size() - layout.coefficients),
        row_by_row(curvature != Curvature::none && curvature != Curvature::pooled),
        gram(border + (border_columns * layout.size())),
        second(gram + (row_by_row ? layout.coefficients * layout.coefficients : 0)),
        end(second + (is_hessian(curvature) ? point.model.second_derivatives() : 0)) {}

  Index border_columns;
  bool row_by_row;
  Index border = moment_count;
  Index gram;
  Index second;
  Index end;
};

// The factors of -z_factor that du / d coefficient brings are left until the end.
class BlockDerivatives {
 public:
  BlockDerivatives(const Layout& layout, const Places& places, const RowBlock& block, double* sums)
      : layout_(layout),
        places_(places),
        block_(block),
        loss_(block.loss),
        sums_(sums),
        work_(places.border_columns + layout.scales) {}

  void add_moments() const {
    sums_[0] += dot(loss_.rho());
    sums_[1] += dot(loss_.psi(), loss_.psi());
    sums_[2] += dot(loss_.psi_slope());
    sums_[3] += dot(loss_.psi(), block_.u);
    sums_[4] += dot(loss_.psi_slope(), loss_.psi_slope());
  }

  // Each of its columns is a projection of psi or of a change in psi, so one read of z serves all.
  void add_border() const {
    const kernels::Columns changes =
        places_.border_columns == 1 ? kernels::Columns{loss_.psi(), 1} : psi_and_its_changes();
    kernel_.cross(block_.z, changes, nullptr, block_.padded, false, border(0), layout_.size());
    if (layout_.scales > 0) add_scale_rows(changes);
    for (Index j = 0; j < std::ssize(layout_.shapes); ++j) {
      border(0)[layout_.first_shape() + j] += dot(loss_.rho_by(layout_.shapes[j]));
      for (Index k = 0; k <= j && places_.border_columns > 1; ++k) {
        border(1 + layout_.scales + j)[layout_.first_shape() + k] +=
            dot(loss_.rho_by(layout_.shapes[j], layout_.shapes[k]));
      }
    }
  }

  void add_coefficient_curvature(Curvature curvature, kernels::Precision precision,
                                 double psi_at_zero, const RowMemory& memory) const {
    const double* weights = loss_.psi_slope();
    if (!is_hessian(curvature)) {
      BoundLoss::reweight(loss_, psi_at_zero, work_[0]);
      weights = work_[0];
      sums_[5] += dot(weights);
    }
    if (curvature == Curvature::primal_dual) {
      kernel_.follow_forecasts(block_.u, loss_.psi_slope(), block_.padded, work_[0],
                               memory.intercepts + block_.first, memory.slopes + block_.first);
    }
    kernel_.gram(block_.z, weights, block_.padded, precision, sums_ + places_.gram);
  }

  void add_model_curvature(const Point& point) const {
    const Index count = point.model.second_derivatives();
    const Block second(count);
    point.model.load_second(point.prepared, {block_.first, block_.count}, second[0]);
    kernel_.multiply(loss_.psi(), block_.inverse_scale, 1, block_.padded, work_[0]);
    kernel_.project(second.columns(0, count), work_[0], block_.padded, sums_ + places_.second);
  }

 private:
  [[nodiscard]] double* border(Index column) const {
    return sums_ + places_.border + (column * layout_.size());
  }
  [[nodiscard]] double dot(const double* a, const double* b = nullptr) const {
    return kernel_.dot(a, b, block_.padded);
  }

  [[nodiscard]] kernels::Columns psi_and_its_changes() const {
    std::copy_n(loss_.psi(), block_.padded, work_[0]);
    if (layout_.scales > 0) {  // d psi / d log(scale) = -(psi' u + psi)
      constexpr double minus_one = -1;
      kernel_.multiply(loss_.psi_slope(), block_.u, -1, block_.padded, work_[1]);
      kernel_.combine({loss_.psi(), 1}, &minus_one, work_[1], block_.padded, work_[1]);
    }
    // The first of the scale's columns is its intercept.
    for (Index k = 1; k < layout_.scales; ++k) {
      kernel_.multiply(work_[1], block_.scale_columns[k], 1, block_.padded, work_[1 + k]);
    }
    for (Index column = 1 + layout_.scales; const Index shape : layout_.shapes) {
      std::copy_n(loss_.psi_by(shape), block_.padded, work_[column++]);
    }
    return work_.columns(0, places_.border_columns);
  }

  // d / d log(scale) = 1 - psi u
  void add_scale_rows(kernels::Columns changes) const {
    double* out = border(0) + layout_.coefficients;
    out[0] += real(block_.count);
    for (Index k = 0; k < layout_.scales; ++k) {
      const double* column = k > 0 ? block_.scale_columns[k] : nullptr;
      kernel_.multiply(block_.u, column, -1, block_.padded, work_[changes.size + k]);
      if (k > 0) out[k] += dot(column);
    }
    kernel_.cross(work_.columns(changes.size, layout_.scales), changes, nullptr, block_.padded,
                  false, out, layout_.size());
  }

  const kernels::Table& kernel_ = kernels::active();
  const Layout& layout_;
  const Places& places_;
  const RowBlock& block_;
  const LossBlock& loss_;
  double* sums_;
  Block work_;
};

}  // namespace

Derivatives sum_derivatives(const Point& point, const Layout& layout, Curvature curvature,
                            kernels::Precision precision, const RowMemory& memory,
                            const BlockVisitor& visit) {
  const Index p = layout.coefficients;
  const Places places(point, layout, curvature);
  const bool reweights = places.row_by_row && !is_hessian(curvature);
  const double psi_at_zero = reweights ? point.loss.at(0).psi : 0;
  std::vector<double> sums(places.end);
  const auto add = [&](const RowBlock& block, double* chunk_sums) {
    std::copy_n(block.residual, block.count, memory.residuals + block.first);
    const BlockDerivatives derivatives(layout, places, block, chunk_sums);
    derivatives.add_moments();
    derivatives.add_border();
    if (places.row_by_row)
      derivatives.add_coefficient_curvature(curvature, precision, psi_at_zero, memory);
    if (places.second < places.end) derivatives.add_model_curvature(point);
    if (visit) visit(block);
  };
  pass_over_rows(point, places.row_by_row ? p * p / 8 : 0, sums, std::cref(add));

  const double factor = point.scale_model != nullptr ? -1 : -1 / point.scale;
  Derivatives result{
      .sums = {sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]},
      .border = Eigen::Map<Matrix>(&sums[places.border], layout.size(), places.border_columns),
      .gram = {},
      .second = factor * view(sums).tail(places.end - places.second)};
  result.border.topRows(p) *= factor;
  mirror_upper(
      result.border.bottomRightCorner(places.border_columns - 1, places.border_columns - 1));
  if (places.row_by_row) {
    result.gram = square(factor) * Eigen::Map<Matrix>(&sums[places.gram], p, p);
    mirror_upper(result.gram);
  }
  return result;
}

}  // namespace mest
