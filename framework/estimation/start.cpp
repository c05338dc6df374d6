#include "framework/estimation/start.hpp"

#include "framework/kernels/block.hpp"
#include "framework/kernels/selection.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double kept_share = 0.35;  // Under a half, since a sample's majority may be a minority.

// Concentration steps (Rousseeuw and Van Driessen, 2006): least squares on the rows that fit best.
class Concentration {
 public:
  explicit Concentration(const BasisModel& model)
      : size_(model.size()),
        count_(std::min(model.rows(), 96 + (5 * size_))),
        x_(Vector::Zero(size_)),
        rows_(model.gather(span_of(x_), sample_rows(model.rows(), count_, 1), size_)),
        residuals_(rows_.col(size_)),
        share_(std::max(kept_share, (real(size_) + 1) / real(count_))) {
    Vector remoteness = Vector::Zero(rows_.rows());
    for (Index j = 0; j < size_; ++j) remoteness += squared_deviations(j);
    // Only far responses count against a row: to keep just the middle ones would flatten the fit.
    step(remoteness + (squared_deviations(size_).array() - 9).max(0).matrix(),
         std::max(0.5, share_));
    // Rows far out in x fit well wherever they have drawn the fit, so they get no say.
    const double farthest = quantile_of(filled(remoteness.data()), std::max(0.8, share_));
    for (double before = infinity; spread_ < 0.8 * before && spread_ > 0;) {
      before = spread_;
      step((remoteness.array() > farthest).select(infinity, residuals_), share_);
    }
  }

  [[nodiscard]] const Vector& x() const { return x_; }
  [[nodiscard]] double spread() const { return spread_; }

 private:
  [[nodiscard]] std::span<const double> filled(const double* column) const {
    return {column, column + count_};
  }

  // From a column's median, in units of its spread.
  [[nodiscard]] Vector squared_deviations(Index j) const {
    Vector deviations = (rows_.col(j).array() - quantile_of(filled(&rows_(0, j)), 0.5)).abs();
    // The mean serves an indicator, most of whose rows are at its median.
    const double spread =
        std::max(quantile_of(filled(deviations.data()), 0.5), 0.1 * deviations.head(count_).mean());
    if (spread > 0) deviations = (deviations / spread).cwiseAbs2();
    return deviations;
  }

  void step(const Vector& badness, double share) {
    const double limit = quantile_of_magnitudes(filled(badness.data()), share);
    std::vector<Index> kept;
    for (Index i = 0; i < count_; ++i) {
      if (std::abs(badness[i]) <= limit) kept.push_back(i);
    }
    Matrix best(kept.size(), size_ + 1);
    best << rows_(kept, Eigen::seqN(0, size_)), residuals_(kept);
    const Matrix products = gram_of(best);
    Matrix gram = products.topLeftCorner(size_, size_);
    // The ridge holds still whatever these rows do not determine, such as a rare indicator.
    const double ridge = 1e-9 * gram.diagonal().maxCoeff();
    gram.diagonal().array() += ridge;
    const Vector gradient = products.col(size_).head(size_);
    if (const auto factor = Cholesky::of(std::move(gram))) {
      // What the ridge took off the step would pass for the scale of rows that are tied.
      const Vector damped = factor->solve(gradient);
      x_ += damped + factor->solve(ridge * damped);
    }
    const Vector negated = -x_;
    kernels::active().combine(columns_of(rows_, size_), negated.data(), &rows_(0, size_),
                              rows_.rows(), residuals_.data());
    spread_ = quantile_of_magnitudes(filled(residuals_.data()), share_);
  }

  Index size_;
  Index count_;
  Vector x_;
  Matrix rows_;
  Vector residuals_;
  double share_;
  double spread_ = infinity;
};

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

  const Concentration resistant(model);
  Starts starts;
  const Assessed at_resistant(model, resistant.x(), rows);
  starts.candidates.push_back(assess(model, at_resistant, share_below));
  if (resistant.spread() <= 16 * model.exactness(span_of(resistant.x())))
    starts.exact = resistant.x();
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
  return starts;
}

}  // namespace mest
