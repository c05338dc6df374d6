#include "experiments/report/data_plots.hpp"

#include "experiments/report/text.hpp"
#include "framework/random.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mest::reporting {
namespace {

constexpr Index most_variables = 6;
constexpr Index most_groups = 6;
constexpr Index curve_points = 300;
constexpr auto bands_explained =
    "The confidence band is for the fit itself, and a prediction band is for a new row.";

bool crowds_low(Values values) {
  const Range range = range_of(values);
  if (range.empty() || range.low <= 0 || range.high < 200 * range.low) return false;
  const std::vector<double> sample = sorted_sample(values);
  return sample[sample.size() / 2] < 0.05 * range.high &&
         sample[3 * sample.size() / 4] > 4 * sample[sample.size() / 4];
}

// The response's axis takes in the bands, unless they would dwarf the data, as near a pole.
Axis response_axis(const std::string& label, Values y, std::span<const Curve> curves) {
  if (crowds_low(y)) return data_axis(label, y);
  const Range data = readable_range(y);
  Range range = data;
  for (const Curve& curve : curves) {
    range.include(curve.fitted).include(curve.lower).include(curve.upper);
    range.include(curve.new_lower).include(curve.new_upper);
  }
  const double room = 0.75 * data.width();
  return Axis::linear(
      label, {std::max(range.low, data.low - room), std::min(range.high, data.high + room)});
}

// A level's value is drawn as a short, level stretch.
std::vector<double> across_levels(Values values, double half_width = 0) {
  std::vector<double> drawn;
  for (const double value : values) {
    drawn.insert(drawn.end(), {value - half_width, value + half_width, not_a_number});
  }
  return drawn;
}

// Between values at even steps, where `share` runs from 0 at the first to 1 at the last.
double interpolate(Values values, double share) {
  const Index last = std::ssize(values) - 1;
  const double position = share > 0 ? std::min(share, 1.0) * real(last) : 0;
  const auto below = static_cast<Index>(position);
  const double rise = values[std::min(below + 1, last)] - values[below];
  return values[below] + ((position - real(below)) * rise);
}

class DataPlots {
 public:
  DataPlots(Page& page, const Fit& fit, const FittedModel& model, const FittedRows& rows)
      : page_(page),
        fit_(fit),
        model_(model),
        rows_(rows),
        level_(number(100 * fit.level()) + "%") {
    for (Index j = 0; j < std::ssize(model.variables); ++j) typical_.push_back(typical(j));
  }

  void add() {
    const Index count = std::ssize(model_.variables);
    const auto levels = [&](Index j) { return std::ssize(model_.variables[j].levels); };
    if (count == 0) return add_constant();
    if (count == 1) return add_variable(0);
    for (const Index j : {0, 1}) {
      if (count == 2 && levels(j) == 0 && levels(1 - j) > 0 && levels(1 - j) <= most_groups) {
        return add_groups(j, 1 - j);
      }
    }
    page_.paragraph(
        "Each variable's plot holds the others at their median or commonest level, and sets each "
        "row's residual on that curve." +
        (count > most_variables
             ? fmt::format(" These are the first {} of {} variables.", most_variables, count)
             : ""));
    add_observed_against_fitted();
    for (Index j = 0; j < std::min(count, most_variables); ++j) add_variable(j);
  }

 private:
  // NaN in the rows that the fit left out.
  [[nodiscard]] std::vector<double> values_of(Index j) const {
    std::vector<double> values = model_.variables[j].read();
    for (Index i = 0; i < std::ssize(values); ++i) {
      if (!rows_.used(i)) values[i] = not_a_number;
    }
    return values;
  }

  [[nodiscard]] double typical(Index j) const {
    const std::vector<double> sample = sorted_sample(values_of(j));
    if (sample.empty()) return not_a_number;
    if (model_.variables[j].levels.empty()) return sample[sample.size() / 2];
    return std::ranges::max(
        sample, {}, [&](double level) { return std::ranges::equal_range(sample, level).size(); });
  }

  [[nodiscard]] Curve curve_along(Index j, const std::vector<double>& grid) const {
    std::vector<std::vector<double>> columns;
    columns.reserve(typical_.size());
    for (const double value : typical_) columns.emplace_back(grid.size(), value);
    if (!columns.empty()) columns[j] = grid;
    return model_.curve(columns, std::ssize(grid));
  }

  [[nodiscard]] Axis axis_of(Index j, Values x) const {
    const Variable& variable = model_.variables[j];
    if (!variable.levels.empty()) return Axis::categories(variable.name, variable.levels);
    const auto is_log = [&](const Estimate& term) {
      return term.name.starts_with("log") && term.name.ends_with("(" + variable.name + ")");
    };
    const bool logged = range_of(x).low > 0 && std::ranges::any_of(fit_.coefficients(), is_log);
    return logged ? Axis::logarithmic(variable.name, range_of(x)) : data_axis(variable.name, x);
  }

  static std::vector<double> grid_of(const Axis& axis, Range range) {
    return axis.steps(
        {std::max(range.low, axis.value_at(0)), std::min(range.high, axis.value_at(1))},
        curve_points);
  }

  // The bands lie under the rows, and the curve over them.
  void draw(Chart& chart, Values grid, const Curve& curve, Values x, Values y) const {
    chart.band(grid, curve.new_lower, curve.new_upper,
               {.legend = level_ + " prediction", .colour = palette[5], .opacity = 0.18});
    chart.band(grid, curve.lower, curve.upper,
               {.legend = level_ + " confidence", .colour = black, .opacity = 0.18});
    rows_.draw(chart, x, y);
    for (const Values edge : {Values(curve.new_lower), Values(curve.new_upper)}) {
      chart.line(grid, edge,
                 {.legend = level_ + " prediction", .colour = grey, .dash = "3 3", .width = 1});
    }
    chart.line(
        grid, curve.fitted,
        {.legend = fit_.converged() ? "fit" : "where it stopped", .colour = black, .width = 1.6});
  }

  // What each row would have been with the other variables at their typical values.
  [[nodiscard]] std::vector<double> adjusted(const Axis& axis, Values grid, const Curve& curve,
                                             Values x) const {
    const Residuals& residuals = rows_.residuals;
    const bool rescaled = !fit_.scale_coefficients().empty() && !residuals.standardised.empty();
    std::vector<double> y(x.size());
    const Range ends{axis.share(grid.front()), axis.share(grid.back())};
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double share = (axis.share(x[i]) - ends.low) / ends.width();
      y[i] = interpolate(curve.fitted, share) +
             (rescaled ? residuals.standardised[i] * interpolate(curve.scale, share)
                       : residuals.raw[i]);
    }
    return y;
  }

  void add_variable(Index j) {
    const Variable& variable = model_.variables[j];
    const bool alone = model_.variables.size() == 1;
    std::vector<double> x = values_of(j);
    const Axis axis = axis_of(j, x);
    std::vector<double> grid(variable.levels.size());
    std::iota(grid.begin(), grid.end(), 0.0);
    if (grid.empty()) grid = grid_of(axis, range_of(x));
    Curve curve = curve_along(j, grid);
    const std::vector<double> y = alone ? rows_.observed : adjusted(axis, grid, curve, x);
    if (!variable.levels.empty()) {
      for (Index i = 0; i < std::ssize(x); ++i) x[i] += 0.44 * (uniform(0, i) - 0.5);
      grid = across_levels(grid, 0.32);
      for (auto* values :
           {&curve.fitted, &curve.lower, &curve.upper, &curve.new_lower, &curve.new_upper}) {
        *values = across_levels(*values);
      }
    }
    Chart chart(axis, response_axis(model_.response + (alone ? "" : ", adjusted"), y, {&curve, 1}));
    draw(chart, grid, curve, x, y);
    page_.figure(alone ? "data" : fmt::format("data-{}", j + 1),
                 fmt::format("{} against {}", model_.response, variable.name), chart,
                 alone ? bands_explained : "");
  }

  void add_constant() {
    std::vector<double> x(rows_.observed.size());
    std::iota(x.begin(), x.end(), 1.0);
    const std::vector<double> grid{x.front(), x.back()};
    const Curve curve = curve_along(0, grid);
    Chart chart(Axis::whole("Row", range_of(grid)),
                response_axis(model_.response, rows_.observed, {&curve, 1}));
    draw(chart, grid, curve, x, rows_.observed);
    page_.figure("data", model_.response + " in each row", chart, bands_explained);
  }

  void add_groups(Index j, Index factor) {
    const std::vector<std::string>& levels = model_.variables[factor].levels;
    const std::vector<double> x = values_of(j);
    const std::vector<double> group = values_of(factor);
    const Axis axis = axis_of(j, x);
    std::vector<Range> ranges(levels.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!std::isnan(group[i])) ranges[static_cast<Index>(group[i])].include(x[i]);
    }
    std::vector<std::vector<double>> grids;
    std::vector<Curve> curves;
    for (const Range range : ranges) {
      typical_[factor] = real(std::ssize(curves));
      Curve& curve = curves.emplace_back(curve_along(j, grids.emplace_back(grid_of(axis, range))));
      curve.new_lower = curve.new_upper = {};
    }
    Chart chart(axis, response_axis(model_.response, rows_.observed, curves));
    for (Index k = 0; k < std::ssize(levels); ++k) {
      Style style = series_style(k, model_.variables[factor].name + " = " + levels[k]);
      style.opacity = 0.15;
      chart.band(grids[k], curves[k].lower, curves[k].upper, style);
      chart.points(x, rows_.observed, style, [&](Index i) { return group[i] == real(k); });
      chart.line(grids[k], curves[k].fitted, style);
    }
    rows_.number_the_farthest(chart, x, rows_.observed);
    page_.figure("data", fmt::format("{} against {}", model_.response, model_.variables[j].name),
                 chart, fmt::format("Each level's fit, with its {} interval.", level_));
  }

  void add_observed_against_fitted() {
    Chart chart(data_axis("Fitted " + model_.response, rows_.fitted),
                data_axis("Observed " + model_.response, rows_.observed));
    rows_.draw(chart, rows_.fitted, rows_.observed);
    const std::vector<double> diagonal = grid_of(chart.x(), {-infinity, infinity});
    chart.line(diagonal, diagonal, {.legend = "perfect fit", .colour = black, .width = 1.2});
    page_.figure("observed", "Observed against fitted", chart, "");
  }

  Page& page_;
  const Fit& fit_;
  const FittedModel& model_;
  const FittedRows& rows_;
  std::string level_;
  std::vector<double> typical_;
};

}  // namespace

Axis data_axis(std::string label, Values values) {
  return crowds_low(values) ? Axis::logarithmic(std::move(label), range_of(values))
                            : Axis::linear(std::move(label), readable_range(values));
}

void add_data_plots(Page& page, const Fit& fit, const FittedModel& model, const FittedRows& rows) {
  DataPlots(page, fit, model, rows).add();
}

}  // namespace mest::reporting
