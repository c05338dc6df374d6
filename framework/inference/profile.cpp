#include "framework/inference/profile.hpp"

#include "framework/inference/implied_errors.hpp"
#include "framework/inference/profile_newton.hpp"
#include "framework/inference/profile_search.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/loss/shape_scale.hpp"
#include "framework/model/reflected_model.hpp"
#include "framework/wald.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr Index most_profiled_coefficients = 25;

// The two ends are separate searches, so they can run at the same time.
Interval both_ends(const std::function<double(double sign)>& end) {
  Interval interval{};
  for_each_job(2, [&](Index upper) {
    (upper == 1 ? interval.upper : interval.lower) = end(upper == 1 ? 1 : -1);
  });
  return interval;
}

Interval profile_coefficient(Estimator& estimator, const Solution& solution, Index j,
                             const Covariance& covariance, double critical_root, bool hard_edge,
                             double estimate) {
  const BasisModel& model = estimator.model();
  const Index p = model.size();
  const Vector direction = model.coefficient_map().col(j);
  const ReflectedModel reflected(model, direction);
  std::vector<double> x = solution.x;
  view(x).head(p) = reflected.reflect(std::span(solution.x).first(p));

  const Vector unit = direction.normalized();
  const double error = std::sqrt(unit.dot(times(covariance.matrix.topLeftCorner(p, p), unit)));
  const double least_error = (hard_edge ? 3 : 1) * solution.scale / real(model.rows());
  const double step =
      reflected.sign() * critical_root * (error > least_error ? error : least_error);
  const double per_unit = reflected.sign() * direction.norm() * model.coefficient_unit(j);
  Statement statement = estimator.objective().statement();
  statement.model = &reflected;
  return both_ends([&](double sign) {
    return estimate + (per_unit * (profile_end(statement, {solution, critical_root, hard_edge}, x,
                                               0, sign * step) -
                                   x[0]));
  });
}

// Of the first `count` coefficients. One end that Newton's method cannot vouch for casts doubt on
// them all, and then there are none.
std::vector<Interval> intervals_by_newton(Estimator& estimator, const Solution& solution,
                                          Index count, double critical_root,
                                          std::span<const double> estimates) {
  Objective& objective = estimator.objective();
  if (count == 0 || !objective.loss().traits().smooth) return {};
  const BasisModel& model = estimator.model();
  ContourNewton newton(objective, solution, critical_root);
  std::vector<Interval> intervals;
  Vector direction = Vector::Zero(objective.size());
  for (Index j = 0; j < count; ++j) {
    direction.head(model.size()) = model.coefficient_map().col(j);
    const std::optional<double> above = newton.reach(direction);
    const std::optional<double> below = newton.reach(-direction);
    if (!above || !below) return {};
    const double estimate = estimates[model.basis().kept[j]];
    intervals.push_back({estimate - (model.coefficient_unit(j) * *below),
                         estimate + (model.coefficient_unit(j) * *above)});
  }
  return intervals;
}

// Returns whether any shape is too poorly known for Wald's rule.
bool profile_shapes(const Objective& objective, const Solution& solution,
                    const Covariance& covariance, double critical_root, FitRecord& record) {
  const Layout& layout = objective.layout();
  // Wald's rule on the mapped scale is enough where the shape is this well known. On many rows a
  // profile costs more, and must be needed more.
  const double small_error =
      objective.rows() <= most_profiled_rows ? 0.1 : (objective.rows() <= 20'000 ? 0.25 : 1);

  const bool shapes_wanted = objective.options().inference == Inference::full;
  bool profiled = false;
  for (Index k = 0; k < std::ssize(layout.shapes); ++k) {
    const Index j = layout.first_shape() + k;
    Estimate& shape = record.shapes[k];
    const double error = std::sqrt(covariance.matrix(j, j));
    if (!shapes_wanted) shape.lower = shape.upper = not_a_number;
    if (!shape.at_bound && error <= small_error) continue;
    profiled = true;
    if (!shapes_wanted) continue;

    const Shape& range = objective.loss().shapes()[layout.shapes[k]];
    const double step = error > 0 ? critical_root * error : infinity;
    const Interval interval = both_ends([&](double sign) {
      const double end = profile_end(objective.statement(), {solution, critical_root, false},
                                     solution.x, j, sign * step);
      return ShapeScale(range).to_shape(end).value;
    });
    shape.lower = interval.lower;
    shape.upper = interval.upper;
  }
  return profiled;
}

// Whether a shape's limit has left the density with a wall, on which a few rows lean.
bool has_hard_edge(Objective& objective, const Solution& solution, const FitRecord& record) {
  if (std::ranges::none_of(record.shapes, &Estimate::at_bound) || has_kink(objective, solution.x)) {
    return false;
  }
  objective.evaluate(solution.x, Curvature::none);
  return objective.moments().psi_slope > 100 * real(objective.rows());
}

}  // namespace

std::optional<Covariance> profile_where_needed(Estimator& estimator, const Solution& solution,
                                               const Covariance& covariance, FitRecord& record) {
  Objective& objective = estimator.objective();
  const Layout& layout = objective.layout();
  const Traits& traits = objective.loss().traits();
  // Least squares has exact intervals, and those of a quantile must not rest on the density.
  const bool closed_form =
      (traits.quadratic || traits.piecewise_linear) && layout.size() == layout.coefficients;
  if (traits.robust || closed_form || solution.ending == Ending::exact) return std::nullopt;
  const double multiple = wald_multiple(record.level, real(objective.rows() - layout.coefficients));
  if (std::isnan(multiple)) return std::nullopt;
  const bool few_rows = objective.rows() <= most_profiled_rows;
  const bool hard_edge = has_hard_edge(objective, solution, record);
  // Against a hard edge a parameter gains as much likelihood as two do elsewhere. On few rows that
  // gain may be all that chose the edge, and then every parameter's counts.
  const double overfit = hard_edge ? 2 + (few_rows ? real(layout.first_shape()) : 0) : 0;
  const double critical_root = std::sqrt(square(multiple) + overfit);
  const bool profiled = profile_shapes(objective, solution, covariance, critical_root, record);

  // On few rows, a coefficient can rest on a handful of them. Where a shape's limit gives the
  // density a hard edge, the curvature says nothing. And a skewed model's intercept moves with its
  // shape.
  const bool narrow = layout.coefficients <= most_profiled_coefficients;
  const bool all = narrow && (few_rows || hard_edge);
  const bool skewed = profiled && !traits.symmetric && estimator.model().has_intercept();
  const Index count = all ? layout.coefficients : (skewed ? 1 : 0);
  std::vector<Index> chosen = sample_rows(count, count, 0);
  std::optional<ImpliedErrors> implied;
  if (hard_edge && !all) chosen = implied.emplace(estimator.model()).needed();
  const std::vector<double>& estimates = record.coefficients.estimates;
  const std::vector<Interval> quick =
      intervals_by_newton(estimator, solution, hard_edge ? 0 : count, critical_root, estimates);
  for (const Index j : chosen) {
    const Index column = estimator.model().basis().kept[j];
    record.coefficients.intervals[column] =
        !quick.empty() ? quick[j]
                       : profile_coefficient(estimator, solution, j, covariance, critical_root,
                                             hard_edge, estimates[column]);
  }
  if (!hard_edge && !(all && !traits.smooth &&
                      curvature_misleads(estimator.model(), record.coefficients, multiple))) {
    return std::nullopt;
  }
  if (!implied) implied.emplace(estimator.model());
  return implied->covariance(record.coefficients, multiple, covariance);
}

}  // namespace mest
