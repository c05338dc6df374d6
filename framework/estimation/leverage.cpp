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

// A part of a sample.
struct Choice {
  std::vector<Index> rows;
  std::vector<Index> columns{0};
};

// The columns whose near rows fail a score test, and the rows that are near in all of them.
Choice choose(const Matrix& sample, const Vector& psi, std::span<const Core> cores) {
  // A false alarm costs only a search.
  const double critical_square = 5 + (2 * std::log(real(std::ssize(cores))));
  Choice choice;
  Flags keep = Flags::Constant(psi.size(), true);
  for (const auto [j, centre, deviation] : cores) {
    const auto offsets = sample.col(j).head(psi.size()).array() - centre;
    const Flags near = offsets.abs() <= core_reach * deviation;
    const double mean = near.select(offsets, 0).sum() / real(near.count());
    const Vector centred = near.select(offsets - mean, 0);
    const auto scores = centred.cwiseProduct(psi);
    if (centred.squaredNorm() > most_core_variance * real(psi.size()) ||
        !(square(scores.sum()) > critical_square * scores.squaredNorm()))
      continue;
    keep = keep && near;
    choice.columns.push_back(j);
  }
  for (Index i = 0; i < keep.size(); ++i) {
    if (keep[i]) choice.rows.push_back(i);
  }
  return choice;
}

}  // namespace

std::optional<Start> start_without_far_rows(const Objective& objective, const Solver& solver,
                                            std::span<const double> x,
                                            std::span<const Core> cores) {
  if (cores.empty()) return std::nullopt;
  const Model& model = objective.model();
  Vector coefficients = view(x).head(model.size());
  const std::vector<Index> sampled =
      sample_runs(model.rows(), kernels::padded(std::max<Index>(4096, model.rows() / 32)), 4);
  const Matrix sample = model.gather(span_of(coefficients), sampled, cores.back().column + 1);
  const auto residuals = sample.col(sample.cols() - 1).head(std::ssize(sampled));
  const auto [rows, columns] = choose(sample, slopes_at(objective, x, residuals), cores);
  const Index size = std::ssize(columns);
  if (size == 1 || std::ssize(rows) < 4 * size) return std::nullopt;

  // Only those columns move, since a sample would add its own error to the others.
  Matrix chosen(rows.size(), size + 1);
  chosen << sample(rows, columns), residuals(rows);
  const double scale = objective.scale(x);
  const DenseModel near(std::move(chosen), std::ssize(rows),
                        model.rounding(span_of(coefficients), scale));
  const Options rough{.tolerance = 1e-3, .max_iterations = 30};
  Objective on_near(
      {.model = &near, .loss = &objective.loss(), .joint_scale = objective.layout().scales > 0},
      rough);
  on_near.set_scale(scale);
  std::vector<double> found = on_near.parameters(Vector::Zero(size), scale);
  for (Index j = on_near.layout().first_shape(); j < on_near.size(); ++j) on_near.pin(j, found[j]);
  on_near.begin_attempt(1e-6 * scale);
  solver.minimise(on_near, found);
  coefficients(columns) += view(found).head(size);
  return Start{std::move(coefficients), on_near.scale(found)};
}

}  // namespace mest
