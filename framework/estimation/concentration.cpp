#include "framework/estimation/concentration.hpp"

#include "framework/kernels/parallel.hpp"
#include "framework/kernels/selection.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double kept_share = 0.35;  // Under a half, since a sample's majority may be a minority.
constexpr Index job_columns = 32;

struct Summary {
  double median = 0;
  double median_deviation = 0;
  double spread = 0;  // The same, but positive for an indicator too.
};

// From a column's median, in units of its spread.
auto squared_deviations(const auto& column, const Summary& summary) {
  return ((column.array() - summary.median) * (summary.spread > 0 ? 1 / summary.spread : 0))
      .square();
}

// A tied column is narrow whether or not it has far rows.
bool can_stretch(const BasisModel& model, Index j) {
  return !model.design().is_tied(model.basis().kept[j]);
}

Index sample_size(const Model& model) {
  const Index affordable = std::min<Index>(model.rows() / 24, 1000);
  return std::min(model.rows(), std::max(96 + (5 * model.size()), affordable));
}

class Concentration {
 public:
  explicit Concentration(const BasisModel& model)
      : size_(model.size()),
        count_(sample_size(model)),
        x_(Vector::Zero(size_)),
        rows_(model.gather(span_of(x_), sample_rows(model.rows(), count_, 1), size_)),
        residuals_(rows_.col(size_)),
        share_(std::max(kept_share, (real(size_) + 1) / real(count_))) {
    summaries_.resize(size_ + 1);
    const auto summarise_some = [&](Index job) {
      for (Index j = job * job_columns; j <= size_ && j < (job + 1) * job_columns; ++j)
        summaries_[j] = summarise(&rows_(0, j));
    };
    for_each_job((size_ / job_columns) + 1, std::cref(summarise_some));
    Eigen::ArrayXd remoteness = Eigen::ArrayXd::Zero(rows_.rows());
    for (Index j = 0; j < size_; ++j) {
      // Among many columns, one that far rows have stretched would go unheard.
      const double stretch = std::clamp(normal_quartile / summaries_[j].spread, 1.0, 5.0);
      const double weight = can_stretch(model, j) ? square(stretch) : 1;
      remoteness += weight * squared_deviations(rows_.col(j), summaries_[j]);
    }
    remoteness.head(count_).maxCoeff(&remotest_);
    // Only far responses count against a row: to keep just the middle ones would flatten the fit.
    step(remoteness + (squared_deviations(residuals_, summaries_.back()) - 9).max(0),
         std::max(0.5, share_));
    // Rows far out in x fit well wherever they have drawn the fit, so they get no say.
    const double farthest = quantile_of(filled(remoteness.data()), std::max(0.8, share_));
    for (double before = infinity; spread_ < 0.8 * before && spread_ > 0;) {
      before = spread_;
      step((remoteness > farthest).select(infinity, residuals_), share_);
    }
  }

  [[nodiscard]] ResistantFit fit() const { return {x_, spread_, {}}; }

  // Each direction has a mean square of 1, so one in which most rows lie closer is stretched.
  [[nodiscard]] std::vector<Core> cores(const BasisModel& model) const {
    std::vector<Core> found;
    const auto consider = [&](const auto& direction, const Summary& summary, double narrow) {
      if (summary.median_deviation > 1e-9 && summary.median_deviation < narrow * normal_quartile)
        found.push_back({direction, summary.median, summary.median_deviation});
    };
    const double chance = std::sqrt((0.7 + (2 * std::log(real(size_)))) / real(count_));
    Vector varies = Vector::Zero(size_);
    for (Index j = 0; j < size_; ++j) {
      if (!can_stretch(model, j)) continue;
      varies[j] = 1;
      consider(Vector::Unit(size_, j), summaries_[j], std::clamp(1 - chance, 0.8, 0.9));
    }
    // Rows that are a little far in many columns show only along a direction of their own.
    if (varies.sum() < 2) return found;
    for (Vector direction :
         {Vector(x_ - model.basis().least_squares), Vector(rows_.row(remotest_).head(size_))}) {
      direction = direction.cwiseProduct(varies).normalized();
      if (!direction.allFinite()) continue;
      Vector values(rows_.rows());
      kernels::active().combine(columns_of(rows_, size_), direction.data(), nullptr, rows_.rows(),
                                values.data());
      consider(direction, summarise(values.data()), 0.8);
    }
    return found;
  }

 private:
  [[nodiscard]] std::span<const double> filled(const double* column) const {
    return {column, column + count_};
  }

  [[nodiscard]] Summary summarise(const double* column) const {
    const double centre = quantile_of(filled(column), 0.5);
    const Vector deviations = (view(filled(column)).array() - centre).abs();
    const double reach = quantile_of(span_of(deviations), 0.5);
    // The mean serves an indicator, most of whose rows are at its median.
    return {centre, reach, std::max(reach, 0.1 * deviations.mean())};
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
    // is tiny since far rows, which set the coordinates, leave the others little spread.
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
  std::vector<Summary> summaries_;
  Index remotest_ = 0;
  double share_;
  double spread_ = infinity;
};

}  // namespace

ResistantFit concentrate(const BasisModel& model, bool with_cores) {
  const Concentration concentration(model);
  ResistantFit fit = concentration.fit();
  if (with_cores) fit.cores = concentration.cores(model);
  return fit;
}

}  // namespace mest
