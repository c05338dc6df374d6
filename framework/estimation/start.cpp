#include "framework/estimation/start.hpp"

#include "framework/kernels/selection.hpp"

#include <algorithm>

namespace mest {
namespace {

// Other than the rows that were fitted, where there are enough.
std::vector<Index> rows_to_assess(const Model& model, double share_below) {
  const double for_tail = std::min(15 / std::min(share_below, 1 - share_below), 1e5);
  return sample_rows(model.rows(),
                     std::max<Index>(model.rows() < 20'000 ? 256 : 1024, std::lround(for_tail)), 2);
}

Start assess(const BasisModel& model, Vector x, std::span<const Index> rows, double share_below) {
  const Index count = std::ssize(rows);
  const Matrix sample = model.gather(span_of(x), rows, 1).topRows(count);
  const Vector shifts = sample.col(1).cwiseQuotient(sample.col(0));  // Of the intercept.
  const double shift = model.has_intercept() ? quantile_of(span_of(shifts), 0.5) : 0;
  const Vector residuals = sample.col(1) - shift * sample.col(0);
  double scale = quantile_of_magnitudes(span_of(residuals), 0.5) / normal_quartile;
  const double exact = model.exactness(span_of(x));
  if (!(scale > 16 * exact)) scale = residuals.cwiseAbs().mean();
  if (!(scale > 16 * exact) || scale == infinity) scale = std::max(1e3 * exact, 1e-3);

  // A shift within the sample's own error would only spoil a fit to all of the rows.
  const double move = share_below == 0.5 ? shift : quantile_of(span_of(shifts), share_below);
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
  return assess(model, x, rows_to_assess(model, 0.5), 0.5);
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

Starts find_starts(const BasisModel& model, double share_below, Terrain terrain) {
  const std::vector<Index> rows = rows_to_assess(model, share_below);
  const Vector& least_squares = model.basis().least_squares;
  std::optional<Start> efficient;
  if (least_squares.allFinite()) efficient = assess(model, least_squares, rows, share_below);
  if (terrain == Terrain::one_optimum && efficient && is_plain(model.basis(), efficient->scale))
    return {.candidates = {std::move(*efficient)}};

  ResistantFit resistant = concentrate(model, terrain == Terrain::far_rows_may_hold);
  Starts starts;
  starts.cores = std::move(resistant.cores);
  starts.candidates.push_back(assess(model, resistant.x, rows, share_below));
  if (resistant.spread <= 16 * model.exactness(span_of(resistant.x))) starts.exact = resistant.x;
  if (!efficient) return starts;
  const double scale = starts.candidates[0].scale;
  const double apart = (starts.candidates[0].x - efficient->x).norm();
  // Huge responses leave least squares no digits for the other rows or, if they lie in one level,
  // take its coefficient too far for a search to return.
  starts.disagree = scale < 0.7 * efficient->scale || apart > 1e4 * scale ||
                    model.rounding(span_of(least_squares), 0) > scale;
  starts.are_rivals = apart > 0.7 * scale && scale < 1.1 * efficient->scale;
  starts.candidates.insert(starts.disagree ? starts.candidates.end() : starts.candidates.begin(),
                           std::move(*efficient));
  if (const auto& through = model.basis().through_wild_rows) {
    starts.candidates.push_back(assess(model, *through, rows, share_below));
    starts.are_rivals = true;
  }
  return starts;
}

}  // namespace mest
