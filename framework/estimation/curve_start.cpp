#include "framework/estimation/curve_start.hpp"

#include "framework/estimation/marquardt.hpp"
#include "framework/estimation/s_scale.hpp"
#include "framework/estimation/s_search.hpp"
#include "framework/kernels/selection.hpp"
#include "framework/random.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr int most_steps = 2000;

struct Squares {
  static constexpr auto name = "squares";
  static constexpr Traits traits{.robust = true};
  Expr operator()(const Expr& u) const { return 0.5 * u * u; }
};

struct SoftAbsolute {
  static constexpr auto name = "soft_absolute";
  static constexpr Traits traits{.robust = true};
  Expr operator()(const Expr& u) const { return 2.0 * sqrt(4.0 + u * u); }
};

double root_mean_square(std::span<const double> residuals) {
  return view(residuals).norm() / std::sqrt(real(std::ssize(residuals)));
}

// Above the median, so that a fit through half of the rows does not look perfect.
double upper_quartile(std::span<const double> residuals) {
  return quantile_of_magnitudes(residuals, 0.75);
}

void keep_better(CurveCandidate& best, CurveCandidate other) {
  // Clearly better, so that of two equal optima the one that the first search reached is kept.
  if (other.scale < 0.999 * best.scale) best = std::move(other);
}

// The other kinds of damping are tried where that is cheap, or where the first has lost its way.
CurveCandidate search(const Curve& curve, const RowSet& rows, const Vector& start, const Loss& loss,
                      const ScaleRule& rule) {
  CurveCandidate best{start};
  for (const Damping damping : {Damping::by_size_firm, Damping::by_effect, Damping::by_size}) {
    keep_better(best, marquardt(curve, rows, start, loss, rule, damping, most_steps));
    if (best.settled && rows.size > 500) break;
  }
  return best;
}

// Fits small random subsets from the start, and refines those with the least S-scale.
Vector search_s_estimate(const Curve& curve, const RowSet& rows, const Vector& start,
                         std::vector<CurveCandidate> candidates, std::uint64_t seed) {
  const double share = s_share(rows.size, curve.size());
  const ScaleRule rule = [&](std::span<const double> residuals) {
    return s_scale(residuals, share, 0, 1e-6);
  };
  const Index count = std::clamp<Index>(subset_count(1000, curve.size() + 1), 100, 300);
  for (Index k = 0; k < count; ++k) {
    std::vector<Index> subset(curve.size() + 1);
    for (Index j = 0; j < std::ssize(subset); ++j) {
      subset[j] = static_cast<Index>(uniform(scramble(seed, k), j) * real(rows.size));
    }
    const Damping damping = k % 2 == 0 ? Damping::by_size : Damping::by_effect;
    candidates.push_back(
        marquardt(curve, rows.subset(subset), start, Squares{}, root_mean_square, damping, 40));
  }
  for (CurveCandidate& candidate : candidates) {
    candidate = marquardt(curve, rows, candidate.parameters, s_loss(), rule, Damping::by_effect, 2);
  }
  std::ranges::stable_sort(candidates, {}, &CurveCandidate::scale);
  CurveCandidate best{start};
  for (std::size_t k = 0; k < 8; ++k) {
    keep_better(best, marquardt(curve, rows, candidates[k].parameters, s_loss(), rule,
                                Damping::by_effect, most_steps));
  }
  return best.parameters;
}

}  // namespace

RowSet curve_sample(const RowSet& rows, Index most_rows) {
  return rows.subset(sample_rows(rows.size, most_rows, 4));
}

std::optional<Vector> resistant_curve(const Curve& curve, const Vector& start,
                                      const Vector& reached, const RowSet& rows, Index most_rows,
                                      std::uint64_t seed) {
  const RowSet sample = curve_sample(rows, most_rows);
  double tail = 0;
  const auto median_at = [&](const Vector& parameters) {
    const ScaleRule rule = [&](std::span<const double> residuals) {
      tail = quantile_of_magnitudes(residuals, 0.95);
      return quantile_of_magnitudes(residuals, 0.5);
    };
    return marquardt(curve, sample, parameters, Squares{}, rule, Damping::by_effect, 0).scale;
  };
  const double before = median_at(start);
  const double after = median_at(reached);
  // Even Cauchy noise has a tail of only 13 medians.
  if (!(before < 0.8 * after || tail > 25 * after)) return std::nullopt;
  return search_s_estimate(curve, sample, start, {{reached}, {start}}, seed);
}

Vector approach_curve(const Curve& curve, const Vector& start, const RowSet& rows, Index most_rows,
                      const Loss& loss, std::uint64_t seed) {
  RowSet part;
  if (rows.size > most_rows) part = curve_sample(rows, most_rows);
  const RowSet& sample = rows.size > most_rows ? part : rows;
  const Traits& traits = loss.traits();
  if (traits.quadratic) return search(curve, sample, start, Squares{}, root_mean_square).parameters;

  CurveCandidate best = search(curve, sample, start, SoftAbsolute{}, upper_quartile);
  if (!best.settled || sample.size <= 500) {
    // Least squares finds its way from farther off, when no outlier captures it.
    const Vector squares = search(curve, sample, start, Squares{}, root_mean_square).parameters;
    keep_better(best, marquardt(curve, sample, squares, SoftAbsolute{}, upper_quartile,
                                Damping::by_effect, most_steps));
  }
  if (!traits.robust || traits.convex) return best.parameters;
  return search_s_estimate(curve, sample, start, {best, {start}}, seed);
}

}  // namespace mest
