#include "framework/estimation/concentration.hpp"

#include "framework/kernels/selection.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double kept_share = 0.35;  // Under a half, since a sample's majority may be a minority.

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

  [[nodiscard]] ResistantFit fit() const { return {x_, spread_}; }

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
    // The ridge holds still whatever these rows do not determine, such as a rare indicator. It
    // is tiny since fill values, which set the coordinates, leave the other rows little spread.
    const double ridge = 1e-13 * gram.diagonal().maxCoeff();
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

}  // namespace

ResistantFit concentrate(const BasisModel& model) { return Concentration(model).fit(); }

}  // namespace mest
