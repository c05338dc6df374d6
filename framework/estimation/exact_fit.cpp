#include "framework/estimation/exact_fit.hpp"

namespace mest {

std::optional<Vector> confirm_exact_fit(const Objective& objective, const Vector& x, double scale) {
  const Model& model = objective.model();
  const Index size = model.size();
  const double limit = 32 * model.exactness(span_of(x));
  // Over the rows on the fit: Z'Z, then Z'r, then their count.
  Matrix sums = Matrix::Zero(size, size + 2);
  const auto add = [&](const RowBlock& block, double* out) {
    const Block work(2);
    for (Index i = 0; i < block.padded; ++i) {
      const bool on_fit = i < block.count && std::abs(block.residual[i]) <= limit;
      work[0][i] = on_fit ? 1 : 0;
      work[1][i] = on_fit ? block.residual[i] : 0;
    }
    const kernels::Table& kernel = kernels::active();
    kernel.gram(block.z, work[0], block.padded, kernels::Precision::full, out);
    kernel.project(block.z, work[1], block.padded, out + (size * size));
    out[size * (size + 1)] += kernel.dot(work[0], nullptr, block.padded);
  };
  const Point point{model,   model.prepare(span_of(x)),
                    nullptr, {},
                    scale,   BoundLoss(objective.loss(), objective.loss().values())};
  pass_over_rows(point, size * size / 16, entries(sums), add);

  const double on_fit = sums(0, size + 1);
  const bool majority = objective.loss().traits().robust && 2 * on_fit > real(model.rows() + size);
  if (on_fit < real(model.rows()) && !majority) return std::nullopt;
  mirror_upper(sums.leftCols(size));
  Matrix gram = congruent(model.whitening(), sums.leftCols(size));
  gram.diagonal().array() -= 1e-12 * real(model.rows());  // So that a singular one fails.
  const auto factor = Cholesky::of(std::move(gram));
  if (!factor) return std::nullopt;
  return x + factor->solve(transposed_times(model.whitening(), sums.col(size)));
}

}  // namespace mest
