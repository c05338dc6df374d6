#include "framework/estimation/s_search.hpp"

#include "framework/estimation/s_scale.hpp"
#include "framework/estimation/shortlist.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/random.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr std::size_t finalists = 5;

// Rows held in memory, with residuals relative to a base point, on which candidates are improved.
class Sample {
 public:
  Sample(const Model& model, const Start& base, Index count, std::uint64_t stream)
      : model_(model),
        base_(base.x),
        most_rounding_(std::max(1e-3 * base.scale, 1e3 * model.rounding(span_of(base_), 0))),
        size_(model.size()),
        count_(std::min(count, model.rows())),
        rows_(model.gather(span_of(base_), sample_rows(model.rows(), count, stream), size_)),
        residuals_(rows_.rows()),
        share_(s_share(count_, size_)) {}

  [[nodiscard]] bool is_whole() const { return count_ == model_.rows(); }

  // The fit through random rows. One that adds nothing to the earlier ones is passed over (Koller
  // and Stahel, 2017), and what no row determines stays at the base.
  [[nodiscard]] Vector elemental(std::uint64_t stream) const {
    const kernels::Table& kernel = kernels::active();
    const Index padded = kernels::padded(size_);
    Matrix directions(padded, size_);
    Vector step = Vector::Zero(padded);
    Vector row = Vector::Zero(padded);
    Vector shares(size_);
    Index found = 0;
    for (Index tries = 0; found < size_ && tries < (2 * size_) + 20; ++tries) {
      const auto i = static_cast<Index>(uniform(stream, tries) * real(count_));
      row.head(size_) = rows_.row(i).head(size_);
      const double length = row.squaredNorm();
      const double miss = rows_(i, size_) - row.dot(step);
      // Once more if most of it cancelled, since what is left then has few digits.
      for (double before = infinity; found > 0 && row.squaredNorm() < 1e-4 * before;) {
        before = row.squaredNorm();
        shares.setZero();
        kernel.project(columns_of(directions, found), row.data(), padded, shares.data());
        shares = -shares;
        kernel.combine(columns_of(directions, found), shares.data(), row.data(), padded,
                       row.data());
        if (row.squaredNorm() <= 1e-14 * length) break;
      }
      const double left = row.squaredNorm();
      if (!(left > 1e-14 * length)) continue;
      step += miss / left * row;
      directions.col(found++) = row / std::sqrt(left);
    }
    return base_ + step.head(size_);
  }

  // The S-scale at x, or infinity if it is no less than `to_beat`, which one sum shows.
  double scale(const Vector& x, double to_beat = infinity, double tolerance = 1e-3) {
    // A fit through a fill value leaves the other rows no digits, and would pass for exact.
    if (!(model_.rounding(span_of(x), 0) <= most_rounding_)) return infinity;
    set_residuals(x);
    double total = 0;
    if (to_beat < infinity && sum_of_rho(to_beat, {&total, 1}) >= share_ * real(count_))
      return infinity;
    return s_scale({residuals_.data(), residuals_.data() + count_}, share_,
                   16 * model_.exactness(span_of(x)), tolerance);
  }

  // One step of reweighting at this scale, and one of the scale's own iteration. Gives the former's
  // length.
  double improve(Start& candidate) {
    set_residuals(candidate.x);
    std::vector<double> sums(1 + size_ + (size_ * size_));
    const double total = sum_of_rho(candidate.scale, sums);
    Matrix gram = view(sums).tail(size_ * size_).reshaped(size_, size_);
    const double ridge = (rough_ ? 1e-6 : 1e-12) * gram.diagonal().maxCoeff();
    gram.diagonal().array() += ridge;
    factor_ = Cholesky::of(std::move(gram));
    const Vector step =
        factor_ ? factor_->solve(view(sums).segment(1, size_)) : Vector::Zero(size_);
    // Where the ridge holds the step back, the rows that count span too little for floats.
    if (rough_ && !(factor_ && factor_->solve(ridge * step).norm() <= 0.01 * step.norm())) {
      rough_ = false;
      return improve(candidate);
    }
    return advance(candidate, step, total);
  }

  // The same with the last Gram matrix, unless the step has grown, which shows it to be outdated.
  double improve_again(Start& candidate, double last_length) {
    set_residuals(candidate.x);
    std::vector<double> sums(1 + size_);
    const double total = sum_of_rho(candidate.scale, sums);
    const Vector step = factor_->solve(view(sums).tail(size_));
    return step.norm() < last_length ? advance(candidate, step, total) : improve(candidate);
  }

  void refine(Start& candidate, int most_steps, double tolerance) {
    candidate.scale = scale(candidate.x);
    if (candidate.scale == infinity) return;
    double length = infinity;
    for (int steps = 0; steps < most_steps && candidate.scale > 0 && length > tolerance; ++steps) {
      const bool afresh = size_ < 32 || steps % 4 == 0;
      length = afresh ? improve(candidate) : improve_again(candidate, length);
    }
    candidate.scale = scale(candidate.x, infinity, 1e-10);
  }

 private:
  double advance(Start& candidate, const Vector& step, double total_rho) const {
    candidate.x += candidate.scale * step;
    candidate.scale *= std::sqrt(total_rho / (share_ * real(count_)));
    return step.norm();
  }

  void set_residuals(const Vector& x) {
    const Vector back = base_ - x;
    kernels::active().combine(columns_of(rows_, size_), back.data(), &rows_(0, size_), rows_.rows(),
                              residuals_.data());
  }

  // The sums are that of rho and, as far as there is room, the two sides of the weighted normal
  // equations.
  double sum_of_rho(double scale, std::span<double> equations) const {
    const auto chunk = [&](Index first, Index last, double* sums) {
      const kernels::Table& kernel = kernels::active();
      const auto add = [&](Index offset, const LossBlock& block) {
        const Index padded = kernels::padded(std::ssize(block.u));
        sums[0] += kernel.dot(block.rho(), nullptr, padded);
        if (equations.size() == 1) return;
        const kernels::Columns z{&rows_(first + offset, 0), size_, rows_.rows()};
        kernel.project(z, block.psi(), padded, sums + 1);
        if (std::ssize(equations) == 1 + size_) return;
        const Block weights(1);
        BoundLoss::reweight(block, 0, weights[0]);
        kernel.gram(z, weights[0], padded,
                    rough_ ? kernels::Precision::rough : kernels::Precision::full,
                    sums + 1 + size_);
      };
      loss_.evaluate_all(span_of(residuals_).subspan(first, last - first), scale, std::cref(add));
    };
    sum_over_rows(count_, loss_.cost() + (std::ssize(equations) / 8), equations, std::cref(chunk));
    return equations[0];
  }

  const Model& model_;
  const BoundLoss loss_{s_loss(), {}};
  Vector base_;
  double most_rounding_;
  Index size_;
  bool rough_ = size_ >= kernels::fewest_rough_columns;
  Index count_;
  Matrix rows_;
  Vector residuals_;
  double share_;
  std::optional<Cholesky> factor_;  // Of the last Gram matrix.
};

}  // namespace

Index subset_count(Index rows, Index coefficients, Effort effort) {
  // Enough to draw a clean one from half-bad data but once in 1000, up to a limit. On few rows the
  // S-scale has many shallow minima, and subsets are cheap.
  const double for_breakdown = std::log(1e-3) / std::log1p(-std::exp2(-real(coefficients)));
  const double limit = std::clamp(1e6 / square(real(coefficients)), 3.0, 500.0);
  const double for_depth =
      effort == Effort::deepest_valley ? std::min(1e5 / real(rows), 2 * limit) : 0;
  return static_cast<Index>(std::max(std::min(for_breakdown, limit), for_depth));
}

Start search_s_estimate(const Model& model, const Starts& others, Effort effort,
                        std::uint64_t seed) {
  const bool deep = effort == Effort::deepest_valley;
  const Index size = model.size();
  // On very many columns hardly any subset is clean, and the other starts do the work.
  const std::size_t kept = size > 100 ? 2 : (deep ? 2 * finalists : 3);
  const Start& base = others.candidates.front();
  Sample small(model, base, 200 + (10 * size), seed);
  Shortlist shortlist(kept, !small.is_whole() && size <= 100);
  const Index subsets = subset_count(model.rows(), size, effort);
  for (Index k = 0; k < subsets; ++k) {
    Start candidate{small.elemental(scramble(seed, k)), 0};
    const double to_beat = shortlist.to_beat();
    if (deep) {
      // One that is far worse than the rest will not catch up in two steps.
      candidate.scale = small.scale(candidate.x, (small.is_whole() ? 4 : 2) * to_beat, 0.1);
      if (candidate.scale == infinity) continue;
      for (int steps = 0; steps < 2 && candidate.scale > 0; ++steps) small.improve(candidate);
    }
    candidate.scale = small.scale(candidate.x, to_beat);
    if (!(candidate.scale < infinity)) continue;
    shortlist.add(std::move(candidate));
    if (shortlist.best().front().scale == 0) break;
  }
  std::vector<Start> best = shortlist.best();
  best.insert(best.end(), others.candidates.begin(), others.candidates.end());
  // On many columns each step is dear, and the solver finishes the best candidate anyway.
  const int patience = static_cast<int>(std::clamp<Index>(2'000'000 / (size * size), 10, 200));
  for (Start& candidate : best)
    small.refine(candidate, deep && small.is_whole() ? patience : 5, 1e-4);
  keep_best(best, std::min(kept + 1, finalists));
  if (small.is_whole()) return best.front();

  if (auto other = shortlist.rival(best.front().scale)) best.push_back(std::move(*other));
  Sample large(model, base, 4000 + (10 * size), seed + 1);
  for (Start& candidate : best) large.refine(candidate, large.is_whole() ? 40 : 10, 2e-3);
  return *std::ranges::min_element(best, {}, &Start::scale);
}

}  // namespace mest
