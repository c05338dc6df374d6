#include "experiments/report/noise_plots.hpp"

#include "experiments/report/histogram.hpp"
#include "experiments/report/text.hpp"

#include <fmt/format.h>
#include <boost/math/special_functions/beta.hpp>

#include <algorithm>
#include <cmath>

namespace mest::reporting {
namespace {

// Ranks from 1 to `count` at even steps in the log-odds, and so closest in the tails.
std::vector<double> spread_ranks(Index count, int steps) {
  std::vector<double> ranks;
  for (int k = -steps; k <= steps; ++k) {
    const double odds = std::pow(real(count), real(k) / steps);
    const double rank = std::round(real(count + 1) * odds / (1 + odds));
    if (ranks.empty() || rank > ranks.back()) ranks.push_back(rank);
  }
  return ranks;
}

// A quantile can cost a quadrature, so many rows keep only the ranks that would show: those spread
// along x, and those that lie a step up from the last.
std::vector<double> ranks_to_draw(Values sorted, const Axis& y) {
  constexpr int steps = 150;
  const std::vector<double> spread = spread_ranks(std::ssize(sorted), steps);
  std::vector<double> ranks;
  auto next = spread.begin();
  double next_value = -infinity;
  for (Index i = 0; i < std::ssize(sorted); ++i) {
    const bool due = real(i + 1) == *next;
    if (due) ++next;
    if (!due && sorted.size() > 400 && sorted[i] < next_value) continue;
    ranks.push_back(real(i + 1));
    next_value = y.value_at(y.share(sorted[i]) + (1.0 / steps));
  }
  return ranks;
}

}  // namespace

void add_qq_plot(Page& page, const Fit& fit, const Residuals& residuals) {
  std::vector<double> sorted = residuals.standardised;
  std::erase_if(sorted, [](double u) { return std::isnan(u); });
  std::ranges::sort(sorted);
  const double count = real(std::ssize(sorted));
  const Distribution noise = expected_noise(fit);
  // Near the median of that order statistic, for any law.
  const auto expected = [&](double rank) {
    return noise.quantile((rank - (1.0 / 3)) / (count + (1.0 / 3)));
  };
  const Range x_range{expected(1), expected(count)};
  const Range y_range = range_of(sorted).include(x_range.low).include(x_range.high);
  Chart chart(Axis::residual(fmt::format("Quantile of {}", noise_name(fit)), x_range),
              Axis::residual("Standardised residual", y_range));

  // The share of the law below the kth of n draws is Beta(k, n + 1 - k).
  const std::vector<double> knots = spread_ranks(std::ssize(sorted), 20);
  const auto limit = [&](double p) {
    return tabulate(knots, [&](double k) {
      return noise.quantile(boost::math::ibeta_inv(k, count + 1 - k, p));
    });
  };
  chart.band(tabulate(knots, expected), limit(0.025), limit(0.975),
             {.legend = "95% range of each point", .colour = grey, .opacity = 0.2});
  const std::vector<double> diagonal = chart.x().steps(x_range, 60);
  chart.line(diagonal, diagonal, {.legend = "perfect agreement", .colour = black, .width = 1.2});
  const std::vector<double> ranks = ranks_to_draw(sorted, chart.y());
  chart.points(tabulate(ranks, expected),
               tabulate(ranks, [&](double rank) { return sorted[static_cast<Index>(rank) - 1]; }),
               {.legend = "residuals"});
  page.figure("qq", "Q-Q plot", chart,
              fit.loss().traits().robust
                  ? "A robust loss claims no density. The bulk of the rows should follow the line, "
                    "and outliers leave it at the ends."
                  : "If the noise model is right, the points follow the line. Ends that bend out "
                    "of the grey band mean tails that are heavier or lighter than the model's.");
}

void add_histogram(Page& page, const Fit& fit, const Residuals& residuals) {
  const Distribution noise = expected_noise(fit);
  const Histogram histogram(residuals.standardised, {noise.quantile(0.05), noise.quantile(0.95)});
  const Axis x = Axis::linear("Standardised residual", histogram.range());
  const std::vector<double> u = x.steps({x.value_at(0), x.value_at(1)}, 500);
  const std::vector<double> density = tabulate(u, [&](double at) { return noise.density(at); });
  const double top = range_of(density).include(histogram.tallest()).high;
  Chart chart(x, Axis::tight("Density", {0, 1.05 * top}));
  histogram.draw(chart, "residuals");
  chart.line(u, density, {.legend = noise_name(fit) + " density"});
  page.figure("histogram", "Residuals and their density", chart,
              "Each residual is divided by its row's scale." + histogram.note());
}

}  // namespace mest::reporting
