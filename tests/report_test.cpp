// The plots are read back as a person would read them: by the numbers on their axes.
#include <mest/report.hpp>

#include "experiments/report/axis.hpp"
#include "experiments/report/text.hpp"
#include "tests/support.hpp"

#include <fmt/format.h>
#include <boost/math/distributions/normal.hpp>

#include <algorithm>
#include <numbers>
#include <sstream>

namespace mest::test {
namespace {

using Point = std::array<double, 2>;

// Each stretch of text that follows `open`, up to `close`.
std::vector<std::string> between(std::string_view text, std::string_view open,
                                 std::string_view close) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.emplace_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

std::vector<double> numbers_in(std::string text) {
  for (std::size_t at = 0; (at = text.find("−")) != std::string::npos;) text.replace(at, 3, "-");
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool exponent = text[i] == 'e' && i > 0 && std::isdigit(text[i - 1]) != 0;
    if (std::isdigit(text[i]) == 0 && text[i] != '.' && text[i] != '-' && !exponent) text[i] = ' ';
  }
  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word != "-") numbers.push_back(std::stod(word));
  }
  return numbers;
}

class Reading {
 public:
  Reading(const Report& page, const std::string& name) {
    const auto plot = std::ranges::find(page.plots, name, &Plot::name);
    BOOST_TEST_REQUIRE((plot != page.plots.end()), "no plot " << name);
    svg_ = plot->svg;
    const std::vector<double> corner = numbers_in(between(svg_, "<svg x=", "width").at(0));
    const std::string labels = between(svg_, "<g fill=\"#444444\">", "</g>").at(0);
    for (const std::string& label : between(labels, "<text", "</text>")) {
      const int axis = !label.contains("middle") ? 1 : 0;
      const std::vector<double> numbers = numbers_in(label);
      const double pixel = numbers.at(axis) - corner.at(axis) - (axis * 4.5);
      ticks_.at(axis).push_back({pixel, numbers.back()});
    }
    for (const int axis : {0, 1}) {
      const std::string label = between(svg_, axis == 0 ? "x-label" : "y-label", "</g>").at(0);
      logarithmic_.at(axis) = label.contains("(log scale)");
    }
  }

  [[nodiscard]] std::vector<Point> circles(const std::string& legend) const {
    std::vector<Point> points;
    for (const std::string& circle : between(series(legend), "<circle", "r=")) {
      points.push_back(values(numbers_in(circle)).at(0));
    }
    return points;
  }

  [[nodiscard]] std::vector<Point> vertices(const std::string& legend) const {
    return values(numbers_in(between(series(legend), " d=\"", "\"").at(0)));
  }

  /// Where there are many rows: whether some painted square holds this point.
  [[nodiscard]] bool painted(const std::string& legend, Point at) const {
    for (const std::string& path : between(series(legend), " d=\"", "\"")) {
      const std::vector<double> runs = numbers_in(path);
      for (std::size_t k = 0; k + 2 < runs.size(); k += 3) {
        const auto box = values(
            {runs[k] - 0.2, runs[k + 1] + 2.2, runs[k] + runs[k + 2] + 0.2, runs[k + 1] - 2.2});
        if (at[0] >= box[0][0] && at[0] <= box[1][0] && at[1] >= box[0][1] && at[1] <= box[1][1]) {
          return true;
        }
      }
    }
    return false;
  }

  /// The size of a pixel on a linear axis.
  [[nodiscard]] double pixel(int axis) const { return std::abs(value(axis, 1) - value(axis, 0)); }

 private:
  [[nodiscard]] std::string series(const std::string& legend) const {
    const std::vector<std::string> entries = between(svg_, "data-legend=", "</text>");
    const auto entry =
        std::ranges::find_if(entries, [&](auto& text) { return text.ends_with(">" + legend); });
    BOOST_TEST_REQUIRE((entry != entries.end()), "no legend entry " << legend);
    std::string layers;
    const std::string open = fmt::format("data-series=\"{}\"", entry - entries.begin());
    for (const std::string& layer : between(svg_, open, "</g>")) layers += layer;
    return layers;
  }

  [[nodiscard]] double value(int axis, double pixel) const {
    const auto [from_pixel, from] = ticks_.at(axis).front();
    const auto [to_pixel, to] = ticks_.at(axis).back();
    const double share = (pixel - from_pixel) / (to_pixel - from_pixel);
    return logarithmic_.at(axis) ? from * std::pow(to / from, share) : std::lerp(from, to, share);
  }

  [[nodiscard]] std::vector<Point> values(const std::vector<double>& pixels) const {
    std::vector<Point> points;
    for (std::size_t k = 0; k + 1 < pixels.size(); k += 2) {
      points.push_back({value(0, pixels[k]), value(1, pixels[k + 1])});
    }
    return points;
  }

  std::string svg_;
  std::array<std::vector<Point>, 2> ticks_;
  std::array<bool, 2> logarithmic_{};
};

// Coordinates are written to a tenth of a pixel, and so are the ticks that they are read by.
void check_curve(const Reading& plot, const std::string& legend,
                 const std::function<double(double)>& f) {
  const std::vector<Point> vertices = plot.vertices(legend);
  BOOST_TEST_REQUIRE(vertices.size() > 50U);
  double worst = 0;
  for (const auto [x, y] : vertices) {
    const double slack = std::abs(f(x + plot.pixel(0)) - f(x - plot.pixel(0))) + plot.pixel(1);
    worst = std::max(worst, std::abs(y - f(x)) / slack);
  }
  BOOST_TEST(worst < 0.3, legend << " is off by " << worst);
}

std::string names_of(const Report& page) {
  std::string names;
  for (const Plot& plot : page.plots) {
    names += plot.name + " ";
    for (const std::string& quoted : between(plot.svg, "=\"", "\"")) {
      BOOST_TEST((!quoted.contains("nan") && !quoted.contains("inf ")), plot.name);
    }
  }
  return names;
}

Report report_of(const Table& table, const std::string& formula, const Loss& loss,
                 const Options& options = {}) {
  return report(fit(table, formula, loss, options), table);
}

std::vector<double> to_vector(const VectorXd& values) { return {values.begin(), values.end()}; }

}  // namespace

BOOST_AUTO_TEST_SUITE(report_test)

BOOST_AUTO_TEST_CASE(the_plots_of_a_line_show_the_textbook_quantities) {
  constexpr Index n = 60;
  const Sample sample = make_sample(n, 1, 3, Gaussian{});
  const Report page = report_of(sample.table(), "y ~ x1", Gaussian{});
  const Eigen::ArrayXd dx = sample.x.col(0).array() - sample.x.mean();
  const double slope = (dx * sample.y.array()).sum() / dx.square().sum();
  const auto line = [&](double x) { return sample.y.mean() + (slope * (x - sample.x.mean())); };
  Eigen::ArrayXd u = sample.y.array() - sample.y.mean() - (slope * dx);
  const double rss = u.square().sum();
  u /= std::sqrt(rss / n);

  const Reading data(page, "data");
  const Reading residuals(page, "residuals");
  const std::vector<Point> rows = data.circles("rows");
  const std::vector<Point> scaled = residuals.circles("rows");
  for (Index i = 0; i < n; ++i) {
    BOOST_TEST(std::abs(rows.at(i)[0] - sample.x(i)) < 0.3 * data.pixel(0));
    BOOST_TEST(std::abs(rows.at(i)[1] - sample.y[i]) < 0.3 * data.pixel(1));
    BOOST_TEST(std::abs(scaled.at(i)[0] - line(sample.x(i))) < 0.3 * residuals.pixel(0));
    BOOST_TEST(std::abs(scaled.at(i)[1] - u[i]) < 0.3 * residuals.pixel(1));
  }
  check_curve(data, "fit", line);
  for (const auto& [legend, own] : {std::pair{"95% confidence", 0.0}, {"95% prediction", 1.0}}) {
    for (const auto [x, y] : data.vertices(legend)) {
      const double leverage = (1.0 / n) + (std::pow(x - sample.x.mean(), 2) / dx.square().sum());
      const double reach = 2.0017 * std::sqrt(rss / (n - 2) * (own + leverage));  // t on 58 df.
      BOOST_TEST(std::abs(std::abs(y - line(x)) - reach) < 0.5 * data.pixel(1));
    }
  }

  const boost::math::normal normal;
  const Reading qq(page, "qq");
  std::sort(u.begin(), u.end());
  for (Index i = 0; const auto [x, y] : qq.circles("residuals")) {
    BOOST_TEST(std::abs(y - u[i]) < 0.3 * qq.pixel(1));
    BOOST_TEST(std::floor(n * cdf(normal, x)) == static_cast<double>(i++));
  }
  const Reading histogram(page, "histogram");
  check_curve(histogram, "gaussian density", [&](double x) { return pdf(normal, x); });
  const std::vector<Point> corners = histogram.vertices("residuals");
  double area = 0;
  for (std::size_t k = 0; k < corners.size(); k += 4)
    area += corners[k][1] * (corners[4][0] - corners[0][0]);
  BOOST_TEST(std::abs(area - 1) < 0.01);
}

BOOST_AUTO_TEST_CASE(each_variable_of_several_shows_its_own_slope_and_the_residuals) {
  const Sample sample = make_sample(51, 3, 4, Gaussian{});
  const Fit fitted = fit(sample.x, sample.y, Gaussian{});
  const Reading plot(report(fitted, sample.x, sample.y), "data-2");
  Eigen::Vector4d typical = Eigen::Vector4d::Ones();
  for (Index j = 0; j < 3; ++j) {
    std::vector<double> column = to_vector(sample.x.col(j));
    std::ranges::sort(column);
    typical[j + 1] = column[25];
  }
  const auto line = [&](double x) {
    typical[2] = x;
    return typical.dot(vector_of(fitted.estimates()));
  };
  check_curve(plot, "fit", line);
  for (Index i = 0; const auto [x, y] : plot.circles("rows")) {
    BOOST_TEST(std::abs(y - line(sample.x(i, 1)) - fitted.residuals()[i]) < 0.3 * plot.pixel(1));
    ++i;
  }
  CHECK_REFUSED(report(fitted, sample.x.topRows(50), sample.y),
                "was of 51 rows, but these data have 50");
}

BOOST_AUTO_TEST_CASE(residuals_are_divided_by_each_row_s_own_scale) {
  const Sample sample = make_sample(40, 1, 5, Gaussian{});
  VectorXd weights = random_vector(40, 0.2, 5, 6);
  weights[0] = 0;
  Table table = sample.table();
  table.add("w", to_vector(weights));
  for (const Options& options : {Options{.weights = "w"}, Options{.weights = weights},
                                 Options{.weights = "w", .scale_model = "~ x1"}}) {
    const Report page = report_of(table, "y ~ x1", Gaussian{}, options);
    // At the maximum of the likelihood, the mean square of u is 1.
    double squares = 0;
    for (const auto [x, u] : Reading(page, "residuals").circles("rows")) squares += u * u;
    BOOST_TEST(std::abs((squares / 39) - 1) < 0.005);
    BOOST_TEST(!page.plots[0].svg.contains("95% prediction"));
  }
}

BOOST_AUTO_TEST_CASE(every_kind_of_fit_has_its_plots) {
  const Sample sample = make_sample(90, 8, 7);
  Table table = sample.table();
  std::vector<std::string> groups;
  std::vector<double> dose;
  std::vector<double> line;
  for (Index i = 0; i < 90; ++i) {
    groups.emplace_back(i == 5 ? "" : std::array{"low", "mid", "high"}.at(i % 3));
    dose.push_back(0.1 * static_cast<double>(i % 4));
    line.push_back((2 * sample.x(i, 1)) + (i == 17 ? 50 : 0));
  }
  table.add_text("group", groups);
  table.add("dose", dose);
  table.add("line", line);
  const auto plots = [&](const std::string& formula, const Loss& loss,
                         const Options& options = {}) {
    return names_of(report_of(table, formula, loss, options));
  };
  const std::string usual = "data residuals qq histogram ";
  for (const Loss& loss : every_loss()) CHECK_CONTAINS(plots("y ~ x2", loss), usual);
  for (const char* formula :
       {"y ~ 1", "y ~ group", "y ~ factor(dose)", "y ~ x2 * group", "y ~ x2 + I(x2^2)"}) {
    BOOST_TEST(plots(formula, Huber{}) == usual + "weights ");
  }
  BOOST_TEST(plots("y ~ x2", StudentT{}, {.scale_model = "~ x2"}) == usual + "weights ");
  BOOST_TEST(plots("y ~ a + exp(b * x2)", Laplace{}, {.start = {{"a", 0}, {"b", 0.1}}}) == usual);
  CHECK_CONTAINS(plots("y ~ . - line", Gaussian{}),
                 "observed data-1 data-2 data-3 data-4 data-5 data-6 residuals");
  CHECK_CONTAINS(plots("y ~ group * factor(dose) + offset(x1)", Gaussian{}), "data-3 residuals");
  BOOST_TEST(Reading(report_of(table, "y ~ x2 * group", Gaussian{}), "data")
                 .circles("group = high")
                 .size() == 29U);

  BOOST_TEST(plots("x2 ~ I(3 * x2)", Gaussian{}) == "data residuals ");
  const Report exact = report_of(table, "line ~ x2", Tukey{});
  BOOST_TEST(names_of(exact) == "data residuals weights ");
  CHECK_CONTAINS(exact.html, "full weight: 1 row.");
  CHECK_CONTAINS(exact.html, "<tr><td>18</td>");
  const Report failed =
      report_of(table, "y ~ x2", Laplace{}, {.solver = "irls", .max_iterations = 1});
  BOOST_TEST(names_of(failed) == "data residuals ");
  CHECK_CONTAINS(failed.html, "NOT CONVERGED");
}

BOOST_AUTO_TEST_CASE(a_million_rows_make_a_small_page_that_shows_each_outlier) {
  constexpr Index n = 1'000'000;
  const VectorXd x = random_vector(n, 0, 10, 1);
  VectorXd y = x + random_vector(n, -1, 1, 2);
  const std::array<Index, 3> strays{17, 500'001, 987'654};
  for (const Index i : strays) y[i] = x[i] + (i % 2 == 0 ? -8 : 8);
  y[123] = 1e9;
  const Report page = report(fit(x, y, Huber{}), x, y);
  BOOST_TEST(page.html.size() < 2'000'000U);
  CHECK_CONTAINS(page.plots[0].svg, "1 row beyond the axes");
  for (const Index i : strays) CHECK_CONTAINS(page.html, fmt::format("<tr><td>{}</td>", i + 1));

  y[123] = x[123];
  const Reading data(report(fit(x, y, Gaussian{}), x, y), "data");
  for (const Index i : strays) {
    BOOST_TEST(data.painted("rows", {x[i], y[i]}));
    BOOST_TEST(!data.painted("rows", {x[i], (x[i] + y[i]) / 2}));
  }
}

BOOST_AUTO_TEST_CASE(rows_that_speckle_every_plot_stay_within_the_size) {
  const MatrixXd x = random_vector(240'000, 0, 1, 1).reshaped(30'000, 8);
  const VectorXd y = random_vector(30'000, 0, 1, 2);
  const Report page = report(fit(x, y, Loss(Huber{}).with("k", 0.2)), x, y);
  BOOST_TEST(page.html.size() < 2'000'000U);
}

BOOST_AUTO_TEST_CASE(a_comparison_overlays_each_loss_at_its_own_scale) {
  const Sample sample = make_sample(200, 1, 9, Logistic{});
  const Comparison ranking = compare(sample.table(), "y ~ x1", {Gaussian{}, Huber{}});
  const Report page = report(ranking);
  const double sigma = ranking.fits[0].fit.scale();
  const boost::math::normal normal(0, sigma);
  check_curve(Reading(page, "densities"), "gaussian", [&](double r) { return pdf(normal, r); });
  check_curve(Reading(page, "losses"), "gaussian",
              [&](double r) { return r * r / (2 * sigma * sigma); });
  const Reading influence(page, "influence");
  check_curve(influence, "gaussian", [&](double r) { return r / (sigma * sigma); });
  BOOST_TEST(std::abs(influence.vertices("huber").back()[1] -
                      (1.345 / ranking.fits[1].fit.scale())) < 0.3 * influence.pixel(1));
  CHECK_CONTAINS(report(Comparison{.fits = {}, .skipped = {{"<a>", "why"}}}).html, "&lt;a&gt;");
}

BOOST_AUTO_TEST_CASE(a_race_plots_each_gap_on_a_log_scale) {
  const Fit any = fit(make_sample(30, 1, 1).table(), "y ~ x1", Huber{});
  const SolverRun run{.fit = any,
                      .trace = {{.iteration = 1, .seconds = 0.001, .gap = 10},
                                {.iteration = 2, .seconds = 0.003, .gap = 1e-6},
                                {.iteration = 3, .seconds = 0.004, .gap = 0}}};
  const Report page = report(Race{.runs = {run}, .skipped = {{"lp", "it is not linear"}}});
  const std::vector<Point> points = Reading(page, "gap-time").vertices(any.solver());
  BOOST_TEST_REQUIRE(points.size() == 3U);
  BOOST_TEST(std::abs(points[1][0] - 3) < 0.01);
  BOOST_TEST(std::abs(std::log10(points[1][1]) + 6) < 0.02);
  BOOST_TEST(points[2][1] < 1e-12);
  BOOST_TEST(names_of(page) == "gap-iterations gap-time gap-passes ");
  CHECK_CONTAINS(page.html, "it is not linear");
}

BOOST_AUTO_TEST_CASE(a_study_plots_the_figures_of_its_cells) {
  const StudyResult result =
      simulate({.sizes = {20, 40},
                .coefficients = {1, 2},
                .noise = {Gaussian{}, Laplace{}},
                .estimators = {{.loss = Laplace{}, .name = "L1"}, {Gaussian{}}},
                .replications = 50});
  const Report page = report(result);
  for (const Index j : {0, 1}) {
    const Reading plot(page, fmt::format("coverage-{}-1", j));
    const std::vector<Point> points = plot.circles("L1");
    for (Index k = 0; k < 4; ++k) {
      const double coverage = result.cells[2 * k].coefficients[j].coverage.value;
      BOOST_TEST(std::abs(points.at(k)[0] - coverage) < 0.3 * plot.pixel(0));
    }
  }
  CHECK_REFUSED(report(StudyResult{}), "not the grid");
}

BOOST_AUTO_TEST_CASE(ticks_say_where_they_are_in_any_units) {
  using reporting::Axis;
  const VectorXd draws = random_vector(3000, 0, 1, 11);
  for (Index k = 0; k < draws.size(); k += 3) {
    const double width = std::pow(10, (400 * draws[k]) - 200);
    const double low = width * std::pow(10, 10 * draws[k + 1]) * (draws[k + 2] - 0.5);
    for (const Axis& axis : {Axis::linear("", {low, low + width}), Axis::linear("", {low, low}),
                             Axis::logarithmic("", {std::abs(low), std::abs(low) + width}),
                             Axis::residual("", {-std::abs(low), width})}) {
      const std::vector<reporting::Tick> ticks = axis.ticks(8);
      BOOST_TEST((ticks.size() >= 2 && ticks.size() <= 12),
                 ticks.size() << " from " << low << " by " << width);
      for (const auto& [value, text] : ticks) {
        const double read = axis.share(numbers_in(text).at(0));
        BOOST_TEST((std::abs(read - axis.share(value)) < 1e-3 && read > -1e-3 && read < 1.001),
                   text);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_long_name_is_cut_between_characters) {
  for (const std::string name : {"größer als alles", "温度温度温度温度"}) {
    for (int width = 20; width < reporting::width_of(name); ++width) {
      const std::string cut = reporting::shortened(name, width);
      BOOST_TEST_REQUIRE(cut.ends_with("…"));
      const std::size_t kept = cut.size() - std::string_view("…").size();
      const bool continues_a_character = (name.at(kept) & 0xC0) == 0x80;
      BOOST_TEST((name.starts_with(cut.substr(0, kept)) && !continues_a_character));
      BOOST_TEST(reporting::width_of(cut) <= width);
    }
  }
}

BOOST_AUTO_TEST_CASE(other_rows_than_the_fitted_ones_are_refused) {
  const Sample sample = make_sample(80, 1, 1);
  const Fit found = fit(sample.x, sample.y, Gaussian{});
  CHECK_REFUSED(report(found, MatrixXd(sample.x.colwise().reverse()), VectorXd(sample.y.reverse())),
                "not the rows that were fitted");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
