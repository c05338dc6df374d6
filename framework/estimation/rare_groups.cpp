#include "framework/estimation/rare_groups.hpp"

#include "framework/kernels/selection.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace mest {
namespace {

// The rows that a step along a direction moves, and how fast.
struct Group {
  Vector direction;
  std::vector<Index> rows;
  std::vector<double> rates;
};

// The rows of each level of a factor, which is sorted into them only once.
class Levels {
 public:
  explicit Levels(const RowSet& rows) : rows_(rows) {}

  std::span<const Index> rows_of(const kernels::Source& source) {
    if (std::exchange(codes_, source.codes) != source.codes) {
      levels_.clear();
      for (Index i = 0; i < rows_.size; ++i) levels_[codes_[rows_.data_row(i)]].push_back(i);
    }
    return levels_[source.level];
  }

 private:
  const RowSet& rows_;
  const double* codes_ = nullptr;
  std::unordered_map<double, std::vector<Index>> levels_;
};

// A column that is at its centre in most rows, as an indicator is.
std::optional<Group> column_group(const BasisModel& model, Index kept, Levels& levels) {
  const Design& design = model.design();
  const Index column = model.basis().kept[kept];
  const kernels::Source& source = design.sources[column];
  if (source.is_constant() || !design.is_tied(column)) return std::nullopt;
  Group group;
  const auto consider = [&](Index i) {
    const double value = design.value(i, column);
    if (value == 0) return;
    group.rows.push_back(i);
    group.rates.push_back(value * design.rows->scale(i));
  };
  if (source.codes != nullptr && source.shift == 0) {
    std::ranges::for_each(levels.rows_of(source), consider);
  } else {
    for (Index i = 0; i < model.rows(); ++i) consider(i);
  }
  group.direction = Vector::Unit(model.size(), kept);
  model.basis().whitening.triangularView<Eigen::Upper>().solveInPlace(group.direction);
  return group;
}

// A direction that no row with any weight determines, such as that of a rare baseline level.
std::optional<Group> abandoned_group(Objective& objective, std::span<const double> x) {
  const Index size = objective.size();
  const Evaluation& at = objective.evaluate(x, Curvature::reweighted);
  Matrix gram = Eigen::Map<const Matrix>(at.hessian.data(), size, size);
  const double typical = gram.trace() / real(size);
  // A rare level inflates the variances, and so the rounding here, by up to a million.
  const Matrix slight = 1e-8 * typical * Matrix::Identity(size, size);
  if (Cholesky::of(gram - slight)) return std::nullopt;
  const auto factor = Cholesky::of(gram + slight);
  if (!factor) return std::nullopt;
  Group group;
  group.direction = factor->solve(factor->solve(Vector::LinSpaced(size, 1, 2))).normalized();
  const Vector unwhitened = times(objective.model().whitening(), group.direction);
  std::vector<double> rates(kernels::padded(objective.rows()));
  objective.evaluate(x, Curvature::none, [&](const RowBlock& block) {
    kernels::active().combine(block.z, unwhitened.data(), nullptr, block.padded,
                              &rates[block.first]);
  });
  for (Index i = 0; i < objective.rows(); ++i) {
    if (std::abs(rates[i]) < 1e-6) continue;
    group.rows.push_back(i);
    group.rates.push_back(rates[i]);
  }
  return group;
}

double sum_of_rho(const BoundLoss& loss, const Vector& residuals, double scale) {
  double sum = 0;
  loss.evaluate_all(span_of(residuals), scale, [&](Index /*first*/, const LossBlock& block) {
    sum += kernels::active().dot(block.rho(), nullptr, kernels::padded(std::ssize(block.u)));
  });
  return sum;
}

bool reseat(const Group& group, const BoundLoss& loss, double scale, std::span<double> residuals,
            std::vector<double>& x) {
  if (group.rows.empty()) return false;
  const std::vector<Index> judged = sample_rows(std::ssize(group.rows), 1000, 0);
  const Vector rates = entries_at(group.rates, judged);
  Vector own(rates.size());
  for (Index i = 0; const Index k : judged) own[i++] = residuals[group.rows[k]];
  // Where nearly half of the values are far off, the median is at the edge of the others.
  const double step = densest_clump(to_std(own.cwiseQuotient(rates)), 0.5).middle;
  const double gain = sum_of_rho(loss, own, scale) - sum_of_rho(loss, own - step * rates, scale);
  if (!(gain > 0.01 * real(own.size()))) return false;
  for (std::size_t k = 0; k < group.rows.size(); ++k)
    residuals[group.rows[k]] -= step * group.rates[k];
  view(x).head(group.direction.size()) += step * group.direction;
  return true;
}

}  // namespace

bool reseat_rare_groups(Objective& objective, const BasisModel& model, std::vector<double>& x) {
  if (model.second_derivatives() > 0) return false;
  const BoundLoss loss(objective.loss(), objective.shapes(x));
  std::vector<double> residuals;
  bool moved = false;
  const auto try_group = [&](const std::optional<Group>& group) {
    if (!group) return;
    if (residuals.empty()) {
      objective.evaluate(x, Curvature::none);
      residuals.assign(objective.residuals().begin(), objective.residuals().end());
    }
    moved |= reseat(*group, loss, objective.scale(x), residuals, x);
  };
  Levels levels(*model.design().rows);
  for (Index j = 0; j < model.size(); ++j) try_group(column_group(model, j, levels));
  // Only a robust loss gives a row no weight at all.
  if (objective.loss().traits().robust) try_group(abandoned_group(objective, x));
  return moved;
}

}  // namespace mest
