#include "framework/estimation/leverage.hpp"

#include "framework/model/dense_model.hpp"
#include "framework/model/row_set.hpp"

#include <algorithm>

namespace mest {
namespace {

using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;

constexpr double core_reach = 3;  // In median deviations.
// The rows within that reach have 0.74 of a normal column's variance.
constexpr double most_core_variance = 0.55;

Vector slopes_at(const Objective& objective, std::span<const double> x, const Vector& residuals) {
  Vector psi(residuals.size());
  BoundLoss(objective.loss(), objective.shapes(x))
      .evaluate_all(span_of(residuals), objective.scale(x),
                    [&](Index first, const LossBlock& block) {
                      std::copy_n(block.psi(), block.u.size(), &psi[first]);
                    });
  return psi;
}

// The sample's rows that are far along no direction whose other rows fail a score test.
std::vector<Index> rows_to_keep(const Matrix& sample, const Vector& psi,
                                std::span<const Core> cores) {
  // A false alarm costs only a search.
  const double critical_square = 5 + (2 * std::log(real(std::ssize(cores))));
  const Index count = psi.size();
  Flags keep = Flags::Constant(count, true);
  for (const auto& [direction, centre, deviation] : cores) {
    Eigen::ArrayXd offsets = Eigen::ArrayXd::Constant(count, -centre);
    for (Index j = 0; j < direction.size(); ++j) {
      if (direction[j] != 0) offsets += direction[j] * sample.col(j).head(count).array();
    }
    const Flags near = offsets.abs() <= core_reach * deviation;
    offsets = near.select(offsets - (near.select(offsets, 0).sum() / real(near.count())), 0);
    const auto scores = offsets * psi.array();
    if (offsets.square().sum() < most_core_variance * real(count) &&
        square(scores.sum()) > critical_square * scores.square().sum())
      keep = keep && near;
  }
  std::vector<Index> rows;
  for (Index i = 0; i < count; ++i) {
    if (keep[i]) rows.push_back(i);
  }
  return rows;
}

}  // namespace

std::optional<Start> start_without_far_rows(const Objective& objective, const Solver& solver,
                                            std::span<const double> x,
                                            std::span<const Core> cores) {
  if (cores.empty()) return std::nullopt;
  const Model& model = objective.model();
  const Index p = model.size();
  const std::vector<Index> sampled = sample_runs(
      model.rows(), kernels::padded(std::max({Index{4096}, model.rows() / 32, 8 * p})), 4);
  const Matrix sample = model.gather(x.first(p), sampled, p);
  const Vector psi = slopes_at(objective, x, sample.col(p).head(std::ssize(sampled)));
  const std::vector<Index> kept = rows_to_keep(sample, psi, cores);
  if (kept.size() == sampled.size() || std::ssize(kept) < 2 * p) return std::nullopt;

  const double scale = objective.scale(x);
  const DenseModel near(sample(kept, Eigen::indexing::all), std::ssize(kept),
                        model.rounding(x.first(p), scale));
  const Options rough{.tolerance = 1e-3, .max_iterations = 30};
  Objective on_near(
      {.model = &near, .loss = &objective.loss(), .joint_scale = objective.layout().scales > 0},
      rough);
  on_near.set_scale(scale);
  std::vector<double> found = on_near.parameters(Vector::Zero(p), scale);
  for (Index j = on_near.layout().first_shape(); j < on_near.size(); ++j) on_near.pin(j, found[j]);
  // The search that follows tells a collapse by how far the scale falls from its start.
  const double least_scale = 1e-3 * scale;
  on_near.begin_attempt(least_scale);
  solver.minimise(on_near, found);
  return Start{view(x).head(p) + view(found).head(p), std::max(on_near.scale(found), least_scale)};
}

}  // namespace mest
