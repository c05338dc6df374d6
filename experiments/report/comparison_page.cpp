#include <mest/report.hpp>

#include "experiments/report/histogram.hpp"
#include "experiments/report/noise_plots.hpp"
#include "experiments/report/tables.hpp"
#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest::reporting {
namespace {

// A fit's noise on the axis of the best fit's residuals: u = (residual - shift) / scale. Skewed
// models put the intercept elsewhere, and the shift brings them back over the same data.
struct Overlay {
  const Fit* fit;
  double shift;
  double scale;
  Style style;

  template <class Function>
  [[nodiscard]] std::vector<double> at(Values residuals, const Function& of_u) const {
    return tabulate(residuals, [&](double r) { return of_u((r - shift) / scale); });
  }
};

std::string shapes_of(const Fit& fit) {
  std::string text;
  for (const Estimate& shape : fit.shapes()) {
    text += fmt::format("{}{} = {}{}", text.empty() ? "" : ", ", shape.name,
                        number(shape.estimate, 3), shape.at_bound ? " (limit)" : "");
  }
  return text;
}

void add_ranking(Page& page, const Comparison& comparison) {
  std::vector<Row> rows{
      {"Loss", "Shape", "Scale", "Log-likelihood", "AIC", "ΔAIC", "Akaike weight", "BIC"}};
  std::vector<Row> held_out{{"Loss", "Log-likelihood per row", "RMS error", "Mean absolute error"}};
  for (const RankedFit& ranked : comparison.fits) {
    const Fit& fit = ranked.fit;
    rows.push_back({fit.loss().label(), shapes_of(fit), number(fit.scale()),
                    decimals(fit.log_likelihood(), 2), decimals(fit.aic(), 2),
                    decimals(ranked.delta_aic, 2), decimals(ranked.akaike_weight, 3),
                    decimals(fit.bic(), 2)});
    held_out.push_back({fit.loss().label(), with_error(ranked.held_out.log_likelihood),
                        with_error(ranked.held_out.root_mean_squared_error),
                        with_error(ranked.held_out.mean_absolute_error)});
  }
  page.heading("Ranking");
  page.paragraph(comparison.ranked_by == "aic"
                     ? "By AIC, the best first. Within 2 of the best the data can hardly tell two "
                       "models apart; beyond 10 a model has next to no support."
                     : "By the mean absolute error on held-out rows, the best first.");
  page.table(rows, 2);
  if (comparison.folds == 0) return;
  page.paragraph(
      fmt::format("On held-out rows, in {} folds, ± one standard error:", comparison.folds));
  page.table(held_out);
  for (const RankedFit& ranked : comparison.fits) {
    if (ranked.held_out.failure.empty()) continue;
    page.warning(fmt::format("{}: {}", ranked.fit.loss().label(), ranked.held_out.failure));
  }
}

void add_coefficients(Page& page, const Comparison& comparison) {
  std::vector<Row> rows{{"Loss"}};
  for (const Estimate& estimate : comparison.fits.front().fit.coefficients()) {
    rows[0].push_back(estimate.name);
  }
  for (const RankedFit& ranked : comparison.fits) {
    Row& row = rows.emplace_back(Row{ranked.fit.loss().label()});
    for (const Estimate& estimate : ranked.fit.coefficients()) {
      row.push_back(with_error({estimate.estimate, estimate.std_error}));
    }
  }
  page.heading("Coefficients");
  page.paragraph("Each estimate ± its standard error.");
  page.table(rows);
}

void add_densities(Page& page, const std::vector<Overlay>& overlays, const Histogram& histogram,
                   const Axis& x, Values grid) {
  std::vector<std::vector<double>> densities(overlays.size());
  double top = histogram.tallest();
  for (std::size_t k = 0; k < overlays.size(); ++k) {
    if (overlays[k].fit->loss().traits().robust) continue;
    const Distribution noise = expected_noise(*overlays[k].fit);
    densities[k] =
        overlays[k].at(grid, [&](double u) { return noise.density(u) / overlays[k].scale; });
    top = std::max(top, range_of(densities[k]).high);
  }
  Chart chart(x, Axis::tight("Density", {0, 1.05 * top}));
  histogram.draw(chart, "residuals");
  for (std::size_t k = 0; k < overlays.size(); ++k) {
    if (!densities[k].empty()) chart.line(grid, densities[k], overlays[k].style);
  }
  page.figure("densities", "Fitted densities", chart,
              fmt::format("Over the residuals of {}. Each curve is shifted by the median gap "
                          "between its fit and that one.{}",
                          overlays[0].fit->loss().label(), histogram.note()));
}

// A light-tailed loss soars, so the axis stops at a multiple of what the typical curve reaches.
Chart overlay_chart(const std::vector<Overlay>& overlays, const Axis& x, Values grid,
                    std::string label, const std::vector<std::vector<double>>& curves) {
  Range all;
  std::vector<double> reaches;
  for (const std::vector<double>& curve : curves) {
    const Range range = range_of(curve);
    all.include(range.low).include(range.high);
    reaches.push_back(std::max(-range.low, range.high));
  }
  std::ranges::sort(reaches);
  const double reach = 2 * reaches[(reaches.size() - 1) / 2];
  Chart chart(
      x, Axis::linear(std::move(label), {std::max(all.low, -reach), std::min(all.high, reach)}));
  for (std::size_t k = 0; k < curves.size(); ++k) chart.line(grid, curves[k], overlays[k].style);
  return chart;
}

void add_losses(Page& page, const std::vector<Overlay>& overlays, const Axis& x, Values grid) {
  std::vector<std::vector<double>> losses;
  std::vector<std::vector<double>> influences;
  for (const Overlay& overlay : overlays) {
    const Loss loss = overlay.fit->fitted_loss();
    const std::vector<double> rho = overlay.at(grid, [&](double u) { return loss.rho(u); });
    const double least = std::min(range_of(rho).low, loss.rho(0));
    losses.push_back(tabulate(rho, [&](double value) { return value - least; }));
    influences.push_back(overlay.at(grid, [&](double u) { return loss.psi(u) / overlay.scale; }));
  }
  page.figure("losses", "Losses", overlay_chart(overlays, x, grid, "Loss, above its least", losses),
              "What a row with this residual costs, at each fit's own scale and shape.");
  page.figure("influence", "Influence curves",
              overlay_chart(overlays, x, grid, "Slope of the loss", influences),
              "How hard a row pulls on the fit. A curve that levels off limits the pull of "
              "outliers, and one that falls back to 0 ignores them.");
}

void add_overlays(Page& page, const Comparison& comparison) {
  std::vector<Overlay> overlays;
  std::optional<Residuals> best;
  std::vector<double> best_residuals;
  for (const RankedFit& ranked : comparison.fits) {
    Residuals residuals(ranked.fit);
    if (residuals.standardised.empty()) continue;
    const double scale = residuals.typical_scale;
    std::vector<double> own = tabulate(residuals.standardised, [&](double u) { return u * scale; });
    if (!best) {
      best = std::move(residuals);
      best_residuals = own;
    }
    std::ranges::transform(best_residuals, own, own.begin(), std::minus());
    const std::vector<double> shifts = sorted_sample(own);
    Style style = series_style(std::ssize(overlays), ranked.fit.loss().label());
    style.width = overlays.empty() ? 3 : 1.7;
    overlays.push_back({&ranked.fit, shifts[shifts.size() / 2], scale, std::move(style)});
  }
  if (!best) return;
  const Distribution noise = expected_noise(*overlays[0].fit);
  const double scale = best->typical_scale;
  const Histogram histogram(best_residuals,
                            {scale * noise.quantile(0.05), scale * noise.quantile(0.95)});
  const Axis x = Axis::linear(best->uneven ? "Residual, at the median row's scale" : "Residual",
                              histogram.range());
  const std::vector<double> grid = x.steps({x.value_at(0), x.value_at(1)}, 400);
  page.heading("The fitted noise");
  add_densities(page, overlays, histogram, x, grid);
  add_qq_plot(page, *overlays[0].fit, *best);
  add_losses(page, overlays, x, grid);
}

}  // namespace
}  // namespace mest::reporting

mest::Report mest::report(const Comparison& comparison) {
  using namespace reporting;
  const bool any = !comparison.fits.empty();
  Page page("Comparison of losses", any ? comparison.fits[0].fit.formula() : "No fit converged");
  if (any) {
    const Fit& best = comparison.fits[0].fit;
    page.facts({{"Ranked first", best.loss().label()}, {"Data", rows_of(best)}});
  }
  for (const std::string& warning : comparison.warnings) page.warning(warning);
  if (any) {
    add_ranking(page, comparison);
    add_overlays(page, comparison);
    add_coefficients(page, comparison);
  }
  std::vector<Row> notes{{"Loss", "Warning"}};
  for (const RankedFit& ranked : comparison.fits) {
    for (const std::string& warning : ranked.fit.warnings()) {
      notes.push_back({ranked.fit.loss().label(), warning});
    }
  }
  if (notes.size() > 1) {
    page.heading("Warnings");
    page.table(notes, 2);
  }
  add_skipped(page, "Loss", comparison.skipped);
  return std::move(page).finish();
}
