#include "framework/inference/scores.hpp"

#include "framework/kernels/parallel.hpp"

#include <algorithm>

namespace mest {
namespace {

class Scores {
 public:
  Scores(const Objective& objective, std::span<const double> x)
      : layout_(objective.layout()),
        normaliser_(log_normaliser(objective.loss(), objective.shapes(x))),
        on_kink_(objective.loss().traits().smooth ? -1 : 1e3 * objective.finest_smoothing()) {}

  // With respect to the unwhitened columns and the shapes themselves.
  void fill(const RowBlock& block, const Block& out) const {
    const Block work(2);
    for (Index i = 0; i < block.padded; ++i) {
      // A row on a kink has no slope of its own, only the sign of its rounding error.
      work[0][i] = std::abs(block.u[i]) <= on_kink_ ? 0 : block.loss.psi()[i];
      work[1][i] = 1 - (block.loss.psi()[i] * block.u[i]);
    }
    const auto multiply = kernels::active().multiply;
    Index column = 0;
    for (Index j = 0; j < layout_.coefficients; ++j) {
      multiply(block.z[j], work[0], -block.z_factor, block.padded, out[column++]);
    }
    for (Index j = 0; j < layout_.scales; ++j) {
      multiply(block.scale_columns[j], work[1], 1, block.padded, out[column++]);
    }
    for (const Index j : layout_.shapes) {
      double* score = out[column++];
      for (Index i = 0; i < block.padded; ++i) {
        score[i] = i < block.count ? block.loss.rho_by(j)[i] + normaliser_.gradient[j] : 0;
      }
    }
  }

 private:
  const Layout& layout_;
  LogNormaliser normaliser_;
  double on_kink_;
};

// The leverages are those of the weighted design, whatever the loss.
void leverage_weights(const Model& model, const RowBlock& block, int power, double* weights) {
  const Block whitened(model.size());
  for (Index j = 0; j < model.size(); ++j) std::copy_n(block.z[j], block.padded, whitened[j]);
  transform_columns(model.whitening(), model.size(), block.count, whitened[0]);
  kernels::active().sum_squares(whitened.columns(0, model.size()), block.padded, weights);
  for (Index i = 0; i < block.count; ++i) {
    const double unscale = block.inverse_scale != nullptr ? square(block.inverse_scale[i]) : 1;
    const double room = 1 - (weights[i] / unscale / real(model.rows()));
    // A row that is fitted by a coefficient of its own has no residual to inflate.
    weights[i] = room < 1e-10 ? 0 : 1 / (power == 2 ? square(room) : room);
  }
}

}  // namespace

Matrix score_products(const Objective& objective, std::span<const double> x, int leverage_power) {
  const Index size = objective.size();
  const Scores scores(objective, x);
  Matrix products = Matrix::Zero(size, size);
  const auto add = [&](const RowBlock& block, double* sums) {
    const Block rows(size + 1);
    scores.fill(block, rows);
    if (leverage_power > 0) leverage_weights(objective.model(), block, leverage_power, rows[size]);
    kernels::active().gram(rows.columns(0, size), leverage_power > 0 ? rows[size] : nullptr,
                           block.padded, kernels::Precision::full, sums);
  };
  pass_over_rows(objective.point(x, 1), size * size / 8, entries(products), add);
  mirror_upper(products);
  return congruent(objective.chain(x), products);
}

Matrix cluster_score_products(const Objective& objective, std::span<const double> x,
                              const Clusters& clusters) {
  const Index size = objective.size();
  const Scores scores(objective, x);
  Matrix products = Matrix::Zero(size, size);
  // Many small clusters take several passes, so that their totals hold about a double a row.
  const Index batch = std::max<Index>(objective.rows() / size, 4096);
  for (Index first = 0; first < clusters.count; first += batch) {
    const Index count = std::min(batch, clusters.count - first);
    Matrix totals = Matrix::Zero(kernels::padded(count), size);
    const auto add = [&](const RowBlock& block, double* /*sums*/) {
      const Block rows(size);
      scores.fill(block, rows);
      for (Index i = 0; i < block.count; ++i) {
        const Index cluster = clusters.of_row[block.first + i] - first;
        if (cluster < 0 || cluster >= count) continue;
        for (Index j = 0; j < size; ++j) totals(cluster, j) += rows[j][i];
      }
    };
    // Any row may add to any total, so the rows come in order, on one thread.
    with_threads(1, [&] { pass_over_rows(objective.point(x, 1), 0, {}, add); });
    kernels::active().gram(columns_of(totals, size), nullptr, totals.rows(),
                           kernels::Precision::full, products.data());
  }
  mirror_upper(products);
  return congruent(objective.chain(x), products);
}

}  // namespace mest
