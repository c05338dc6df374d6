#include "framework/problem/band.hpp"

#include "framework/kernels/row_buffer.hpp"
#include "framework/kernels/selection.hpp"
#include "framework/model/row_set.hpp"
#include "framework/problem/simplex.hpp"
#include "framework/random.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr Index sketch_size = 3;

// A step moves a row in proportion to the root of its leverage, so that a rare indicator's rows
// belong in the band however large their residuals. A few random directions estimate it.
Matrix leverage_sketch(const Model& model) {
  Matrix directions(model.size(), sketch_size);
  for (Index k = 0; k < sketch_size; ++k) {
    Vector random(model.size());
    for (Index j = 0; j < model.size(); ++j) random[j] = uniform(k, j) - 0.5;
    directions.col(k) =
        times(model.whitening(), random.normalized()) / std::sqrt(real(sketch_size));
  }
  return directions;
}

std::vector<Index> rows_within(std::span<const double> keys, Index wanted, double least_limit) {
  const double limit =
      std::max(least_limit, quantile_of_magnitudes(keys, real(wanted) / real(std::ssize(keys))));
  std::vector<Index> rows;
  rows.reserve(wanted + 1);
  for (Index i = 0; i < std::ssize(keys); ++i) {
    if (std::abs(keys[i]) <= limit) rows.push_back(i);
  }
  return rows;
}

// A solver that smooths the kink leaves tied rows about this near to the fit.
double tie_width(const Objective& objective) { return 1e3 * objective.finest_smoothing(); }

// To certify a vertex takes only the rows that lie on it, and no step is foreseen.
std::vector<Index> rows_on_fit(Objective& objective, std::span<const double> x, Index wanted) {
  if (objective.rows() < 100 * wanted) return rows_near_fit(objective, x, wanted, Curvature::none);
  objective.evaluate(x, Curvature::none);
  return rows_within(objective.residuals(), wanted, tie_width(objective) * objective.scale(x));
}

}  // namespace

std::vector<Index> rows_near_fit(Objective& objective, std::span<const double> x, Index wanted,
                                 Curvature curvature) {
  const Index rows = objective.rows();
  if (2 * wanted >= rows) {
    objective.evaluate(x, curvature);
    return sample_rows(rows, rows, 0);
  }
  const Matrix sketch = leverage_sketch(objective.model());
  const auto keys = make_row_buffer(rows);
  objective.evaluate(x, curvature, [&](const RowBlock& block) {
    const Block moves(sketch_size);
    for (Index k = 0; k < sketch_size; ++k) {
      kernels::active().combine(block.z, &sketch(0, k), nullptr, block.padded, moves[k]);
    }
    const double* leverage = moves[0];
    kernels::active().sum_squares(moves.columns(0, sketch_size), block.padded, moves[0]);
    for (Index i = 0; i < block.count; ++i) {
      keys[block.first + i] = square(block.u[i]) / (1 + leverage[i]);
    }
  });
  return rows_within({keys.get(), keys.get() + rows}, wanted, square(tie_width(objective)));
}

BandSolution solve_on_band(Objective& objective, std::span<const double> x, Index band_rows) {
  const Model& model = objective.model();
  const Index size = model.size();
  const double scale = objective.scale(x);
  const Index fewest = (2 * size) + 32;
  const std::vector<Index> band =
      band_rows == 0 ? rows_on_fit(objective, x, fewest)
                     : rows_near_fit(objective, x, std::max(band_rows, fewest), Curvature::none);
  const Evaluation& at = objective.evaluate(x, Curvature::none);
  BandSolution solution;
  solution.step = Vector::Zero(size);
  if (at.objective == infinity) return solution;

  const BoundLoss loss(objective.loss(), objective.loss().values());
  const double low = loss.at(-1).psi;
  const double high = loss.at(1).psi;
  const double at_zero = loss.at(0).psi;
  const double n = real(model.rows());
  const double total = objective.moments().psi_u;
  solution.allowance = std::min(total, n * std::min(high, -low));
  const double rounding = (high - low) * model.rounding(x, scale * solution.allowance / n) / scale;
  if (total <= n * rounding) {  // An exact fit, and 0 bounds the objective.
    solution.gap = total;
    solution.rounding = n * rounding;
    return solution;
  }

  LinearProgramme programme{.rows = model.gather(x, band, size),
                            .count = std::ssize(band),
                            .low = low,
                            .high = high,
                            .outside = -scale * view(at.gradient),
                            .jitter = 1e-12 * solution.allowance / (n * std::min(high, -low))};
  auto u = programme.rows.col(size);
  Vector slopes = Vector::Zero(u.size());
  for (Index i = 0; i < programme.count; ++i) {
    u[i] = objective.residuals()[band[i]] / scale;  // The very values that the gradient saw.
    slopes[i] = u[i] == 0 ? -at_zero : (u[i] > 0 ? -high : -low);
  }
  kernels::active().project(columns_of(programme.rows, size), slopes.data(), u.size(),
                            programme.outside.data());
  if (programme.count == model.rows()) programme.outside.setZero();

  const std::optional<Vertex> vertex = find_optimal_vertex(programme);
  if (!vertex) return solution;
  solution.step = scale * vertex->step;
  // The certificate is checked here, from scratch: slopes within their bounds, summing to zero.
  const Vector dual = vertex->slopes.cwiseMax(low).cwiseMin(high);
  Vector imbalance = programme.outside;
  kernels::active().project(columns_of(programme.rows, size), dual.data(), u.size(),
                            imbalance.data());
  if (!(imbalance.norm() <= 1e-9 * (high - low) * std::sqrt(n * real(size)))) return solution;
  const auto gaps = (high * u).cwiseMax(low * u) - dual.cwiseProduct(u);
  solution.gap = gaps.sum();
  solution.rounding =
      real((gaps.array() > 0).count()) * ((4 * rounding) + ((high - low) * programme.jitter));
  return solution;
}

}  // namespace mest
