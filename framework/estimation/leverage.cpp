#include "framework/estimation/leverage.hpp"

#include "framework/estimation/sub_problem.hpp"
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

// Sampled rows along a direction in which all the rows have a mean square of 1.
struct Offsets {
  Eigen::ArrayXd values;  // From the centre.
  double median_deviation;

  [[nodiscard]] Flags near() const { return values.abs() <= core_reach * median_deviation; }
};

Offsets offsets_along(const Core& core, const Matrix& sample, Index count) {
  Eigen::ArrayXd values = Eigen::ArrayXd::Constant(count, -core.centre);
  for (Index j = 0; j < core.direction.size(); ++j) {
    if (core.direction[j] != 0) values += core.direction[j] * sample.col(j).head(count).array();
  }
  return {std::move(values), core.median_deviation};
}

bool has_tied_values(const Design& design, Index column) {
  return design.sources[column].data != nullptr && design.is_tied(column);
}

// The rows at a tied column's centre say nothing of its slope, so its core is that of the others.
std::vector<Offsets> tied_offsets(const BasisModel& model, std::span<const Index> rows) {
  const Design& design = model.design();
  const Vector& norms = model.basis().norms;
  std::vector<Offsets> found;
  for (Index k = 0; k < model.size(); ++k) {
    const Index column = model.basis().kept[k];
    const double spread = has_tied_values(design, column) ? design.spread(column) : 0;
    if (spread == 0) continue;
    const double norm = norms[k] / (design.intercept ? norms[0] : 1);
    Offsets offsets{Eigen::ArrayXd(rows.size()), spread / norm};
    for (Index i = 0; const Index row : rows)
      offsets.values[i++] = design.value(row, column) / norm;
    if (!offsets.near().all()) found.push_back(std::move(offsets));
  }
  return found;
}

// The sample's rows that are far along no direction whose other rows fail a score test.
class RowFilter {
 public:
  // A false alarm costs only a search.
  RowFilter(Vector psi, std::size_t tests)
      : psi_(std::move(psi)),
        critical_square_(5 + (2 * std::log(static_cast<double>(tests)))),
        keep_(Flags::Constant(psi_.size(), true)) {}

  void test(const Offsets& offsets) {
    const Flags near = offsets.near();
    const double mean = near.select(offsets.values, 0).sum() / real(near.count());
    const Eigen::ArrayXd centred = near.select(offsets.values - mean, 0);
    const auto scores = centred * psi_.array();
    if (centred.square().mean() < most_core_variance &&
        square(scores.sum()) > critical_square_ * scores.square().sum())
      keep_ = keep_ && near;
  }

  [[nodiscard]] std::vector<Index> kept() const {
    std::vector<Index> rows;
    for (Index i = 0; i < keep_.size(); ++i) {
      if (keep_[i]) rows.push_back(i);
    }
    return rows;
  }

 private:
  Vector psi_;
  double critical_square_;
  Flags keep_;
};

}  // namespace

std::optional<Start> start_without_far_rows(const Objective& objective, const BasisModel& model,
                                            const Solver& solver, std::span<const double> x,
                                            std::span<const Core> cores) {
  const Index p = model.size();
  const auto tied_columns = [&](Index j) { return has_tied_values(model.design(), j); };
  if (cores.empty() && std::ranges::none_of(model.basis().kept, tied_columns)) return std::nullopt;
  const std::vector<Index> sampled = sample_runs(
      model.rows(), kernels::padded(std::max({Index{4096}, model.rows() / 32, 8 * p})), 4);
  const Index count = std::ssize(sampled);
  const std::vector<Offsets> tied = tied_offsets(model, sampled);
  if (cores.empty() && tied.empty()) return std::nullopt;
  const Matrix sample = model.gather(x.first(p), sampled, p);
  RowFilter filter(slopes_at(objective, x, sample.col(p).head(count)), cores.size() + tied.size());
  for (const Core& core : cores) filter.test(offsets_along(core, sample, count));
  for (const Offsets& offsets : tied) filter.test(offsets);
  const std::vector<Index> kept = filter.kept();
  if (std::ssize(kept) == count || std::ssize(kept) < 2 * p) return std::nullopt;

  const double scale = objective.scale(x);
  SubProblem near(objective, x, sample(kept, Eigen::indexing::all), std::ssize(kept),
                  {.tolerance = 1e-3, .max_iterations = 30});
  Objective& on_near = near.objective();
  std::vector<double> found = on_near.parameters(Vector::Zero(p), scale);
  for (Index j = on_near.layout().first_shape(); j < on_near.size(); ++j) on_near.pin(j, found[j]);
  // The search that follows tells a collapse by how far the scale falls from its start.
  const double least_scale = 1e-3 * scale;
  on_near.begin_attempt(least_scale);
  solver.minimise(on_near, found);
  return Start{view(x).head(p) + view(found).head(p), std::max(on_near.scale(found), least_scale)};
}

}  // namespace mest
