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
    step(distances_from_centre());
    for (double before = infinity; spread_ < 0.8 * before && spread_ > 0;) {
      before = spread_;
      step(residuals_);
    }
  }

  [[nodiscard]] const Vector& x() const { return x_; }
  [[nodiscard]] double spread() const { return spread_; }

 private:
  [[nodiscard]] std::span<const double> filled(const double* column) const {
    return {column, column + count_};
  }

  [[nodiscard]] Vector distances_from_centre() const {
    Vector distances = Vector::Zero(rows_.rows());
    for (Index j = 0; j <= size_; ++j) {
      const auto deviations = (rows_.col(j).array() - quantile_of(filled(&rows_(0, j)), 0.5)).abs();
      const double total = deviations.head(count_).sum();
      if (total > 0) distances.array() += deviations / total;
    }
    return distances;
  }

  void step(const Vector& badness) {
    const double limit = quantile_of_magnitudes(filled(badness.data()), share_);
    std::vector<Index> kept;
    for (Index i = 0; i < count_; ++i) {
      if (std::abs(badness[i]) <= limit) kept.push_back(i);
    }
    Matrix best(kept.size(), size_ + 1);
    best << rows_(kept, Eigen::seqN(0, size_)), residuals_(kept);
    const Matrix products = gram_of(best);
    Matrix gram = products.topLeftCorner(size_, size_);
    // The ridge holds still whatever these rows do not determine, such as a rare indicator.
    gram.diagonal().array() += 1e-9 * gram.diagonal().maxCoeff();
    const Vector gradient = products.col(size_).head(size_);
    if (const auto factor = Cholesky::of(std::move(gram))) x_ += factor->solve(gradient);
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

Start assess(const BasisModel& model, Vector x, double share_below, std::span<const Index> rows) {
  const Index count = std::ssize(rows);
  const Matrix sample = model.gather(span_of(x), rows, 1);
  const auto intercept = sample.col(0).head(count);
  Vector residuals = sample.col(1).head(count);
  Vector shifts = residuals.cwiseQuotient(intercept);
  const double shift = model.has_intercept() ? quantile_of(span_of(shifts), 0.5) : 0;
  residuals -= shift * intercept;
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

Start start_at(const BasisModel& model, Vector x) {
  return assess(model, std::move(x), 0.5, rows_to_assess(model, 0.5));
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
  std::optional<Start> efficient;
  if (least_squares.allFinite()) efficient = assess(model, least_squares, share_below, rows);
  if (one_optimum && efficient && is_plain(model.basis(), efficient->scale))
    return {.candidates = {std::move(*efficient)}};

  const Concentration resistant(model);
  Starts starts;
  starts.candidates.push_back(assess(model, resistant.x(), share_below, rows));
  if (resistant.spread() <= 16 * model.exactness(span_of(resistant.x())))
    starts.exact = resistant.x();
  if (!efficient) return starts;
  // A response that is huge in a few rows leaves least squares with no digits for the others.
  const double scale = starts.candidates[0].scale;
  starts.disagree =
      scale < 0.7 * efficient->scale || model.rounding(span_of(least_squares), 0) > scale;
  const double apart = (starts.candidates[0].x - efficient->x).norm();
  starts.are_rivals = apart > 0.7 * scale && scale < 1.1 * efficient->scale;
  starts.candidates.insert(starts.disagree ? starts.candidates.end() : starts.candidates.begin(),
                           std::move(*efficient));
  return starts;
}

}  // namespace mest
