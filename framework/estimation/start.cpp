#include "framework/estimation/start.hpp"

#include "framework/estimation/concentration.hpp"
#include "framework/kernels/selection.hpp"

#include <algorithm>

namespace mest {
namespace {

// Other than the rows that were fitted, where there are enough.
std::vector<Index> rows_to_assess(const Model& model, double share_below) {
  const double for_tail = std::min(15 / std::min(share_below, 1 - share_below), 1e5);
  return sample_rows(model.rows(),
                     std::max<Index>(model.rows() < 20'000 ? 192 : 1024, std::lround(for_tail)), 2);
}

// Some rows' first derivative and residual at x.
struct Assessed {
  Assessed(const BasisModel& model, const Vector& x, std::span<const Index> rows)
      : x(x), sample(model.gather(span_of(x), rows, 1).topRows(std::ssize(rows))) {}

  Vector x;
  Matrix sample;
};

// Takes the median out of the values, along the intercept's column, and returns it.
double centre(const BasisModel& model, const Assessed& at, Vector& values) {
  if (!model.has_intercept()) return 0;
  const double shift = quantile_of(span_of(values.cwiseQuotient(at.sample.col(0)).eval()), 0.5);
  values -= shift * at.sample.col(0);
  return shift;
}

double median_scale(const Vector& values) {
  return quantile_of_magnitudes(span_of(values), 0.5) / normal_quartile;
}

// Whether two fits differ far more over all the rows than in a typical one.
bool differ_by_leverage(const BasisModel& model, const Assessed& a, const Assessed& b) {
  Vector change = a.sample.col(1) - b.sample.col(1);
  centre(model, a, change);
  const Index slopes = model.size() - (model.has_intercept() ? 1 : 0);
  return (a.x - b.x).tail(slopes).norm() > 1.2 * median_scale(change);
}

Start assess(const BasisModel& model, const Assessed& at, double share_below) {
  Vector x = at.x;
  Vector residuals = at.sample.col(1);
  const Index count = residuals.size();
  const double shift = centre(model, at, residuals);
  double scale = median_scale(residuals);
  const double exact = model.exactness(span_of(x));
  if (!(scale > 16 * exact)) scale = residuals.cwiseAbs().mean();
  if (!(scale > 16 * exact) || scale == infinity) scale = std::max(1e3 * exact, 1e-3);

  // A shift within the sample's own error would only spoil a fit to all of the rows.
  double move = shift;
  if (share_below != 0.5)
    move =
        quantile_of(span_of(at.sample.col(1).cwiseQuotient(at.sample.col(0)).eval()), share_below);
  if (model.has_intercept() && std::abs(move) > 3 * scale / std::sqrt(real(count))) x[0] += move;
  return {std::move(x), scale};
}

// Whether the residuals of least squares are neither near 0 nor dominated by a few rows.
bool is_plain(const Basis& basis, double scale) {
  const double total = square(basis.norms[basis.norms.size() - 1]);
  const double left = total - basis.least_squares.squaredNorm();
  return left > 1e-5 * total && left < square(3 * scale);
}

}  // namespace

Start start_at(const BasisModel& model, const Vector& x) {
  return assess(model, {model, x, rows_to_assess(model, 0.5)}, 0.5);
}

Start start_at_densest(const Model& model, Vector x) {
  constexpr double share = 0.3;
  constexpr double normal_width = 0.77;  // Of the middle 30%.
  const std::vector<Index> rows = sample_rows(model.rows(), 512, 2);
  const Matrix sample = model.gather(span_of(x), rows, 1);
  std::vector<double> shifts;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    if (const double shift = sample(i, 1) / sample(i, 0); std::isfinite(shift))
      shifts.push_back(shift);
  }
  if (shifts.empty()) return {std::move(x), infinity};
  const Clump clump = densest_clump(std::move(shifts), share);
  x[0] += clump.middle;
  return {std::move(x), clump.width > 0 ? clump.width / normal_width : infinity};
}

Starts find_starts(const BasisModel& model, double share_below, bool one_optimum) {
  const std::vector<Index> rows = rows_to_assess(model, share_below);
  const Vector& least_squares = model.basis().least_squares;
  const Assessed at_least_squares(model, least_squares, rows);
  std::optional<Start> efficient;
  if (least_squares.allFinite()) efficient = assess(model, at_least_squares, share_below);
  if (one_optimum && efficient && is_plain(model.basis(), efficient->scale))
    return {.candidates = {std::move(*efficient)}};

  const ResistantFit resistant = concentrate(model);
  Starts starts;
  const Assessed at_resistant(model, resistant.x, rows);
  starts.candidates.push_back(assess(model, at_resistant, share_below));
  if (resistant.spread <= 16 * model.exactness(span_of(resistant.x))) starts.exact = resistant.x;
  if (!efficient) return starts;
  // A response that is huge in a few rows leaves least squares with no digits for the others.
  const double scale = starts.candidates[0].scale;
  starts.disagree =
      scale < 0.7 * efficient->scale || model.rounding(span_of(least_squares), 0) > scale;
  const double apart = (starts.candidates[0].x - efficient->x).norm();
  starts.has_leverage = !one_optimum && differ_by_leverage(model, at_resistant, at_least_squares);
  starts.are_rivals = apart > 0.7 * scale && scale < 1.1 * efficient->scale;
  starts.candidates.insert(starts.disagree ? starts.candidates.end() : starts.candidates.begin(),
                           std::move(*efficient));
  if (const auto& through = model.basis().through_wild_rows) {
    starts.candidates.push_back(assess(model, {model, *through, rows}, share_below));
    starts.are_rivals = true;
  }
  return starts;
}

}  // namespace mest
