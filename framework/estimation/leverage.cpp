// A score test in which each row has a bounded influence, in one direction and on a sample.
#include "framework/estimation/leverage.hpp"

#include "framework/kernels/selection.hpp"
#include "framework/model/row_set.hpp"

#include <algorithm>

namespace mest {

bool is_held_by_far_rows(const Objective& objective, std::span<const double> x,
                         const Vector& other) {
  // A false alarm costs only a search.
  constexpr double critical_value = 2;
  const Model& model = objective.model();
  const std::vector<Index> rows =
      sample_runs(model.rows(), kernels::padded(std::max<Index>(4096, model.rows() / 32)), 4);
  const Index count = std::ssize(rows);
  const Vector residuals = model.gather(x.first(model.size()), rows, 0);
  Vector moves = (residuals - model.gather(span_of(other), rows, 0)).head(count);
  moves.array() -= quantile_of(span_of(moves), 0.5);
  const double limit = quantile_of_magnitudes(span_of(moves), 0.75);
  moves = moves.cwiseMax(-limit).cwiseMin(limit);
  moves.array() -= moves.mean();

  const BoundLoss loss(objective.loss(), objective.shapes(x));
  const Vector u = residuals / objective.scale(x);
  const Block outputs(loss.outputs());
  for (Index first = 0; first < count; first += kernels::block_rows) {
    const Index size = std::min(kernels::block_rows, count - first);
    const double* psi = loss.evaluate(u.data() + first, size, outputs[0]).psi();
    moves.segment(first, size).array() *= Eigen::Map<const Vector>(psi, size).array();
  }
  return !(std::abs(moves.sum()) < critical_value * moves.norm());
}

}  // namespace mest
