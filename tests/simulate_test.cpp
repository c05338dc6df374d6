#include "tests/support.hpp"

#include <mest/output.hpp>

#include <nlohmann/json.hpp>

#include <barrier>
#include <numbers>
#include <thread>

namespace mest::test {
namespace {

using Kind = Contamination::Kind;

Study small_study() {
  return {.sizes = {30, 60},
          .coefficients = {1, 2},
          .noise = {Gaussian{}, Loss(StudentT{}).with("df", 3)},
          .contamination = {{}, {Kind::outliers, 0.1, 8}},
          .estimators = {{Gaussian{}}, {Laplace{}}, {Huber{}}},
          .replications = 40};
}

// The JSON's numbers round-trip, so equal texts mean equal bits.
std::string figures(StudyResult result) {
  for (StudyCell& cell : result.cells) cell.seconds = {};
  return to_json(result);
}

// The theory is a limit, which 5,000 rows approach to within 0.02.
void check_efficiency(const StudyCell& cell, double theory) {
  const Figure found = cell.coefficients[1].efficiency;
  BOOST_TEST(cell.failures == 0);
  BOOST_TEST(found.error < 0.03);
  BOOST_TEST(std::abs(found.value - theory) < 0.02 + (2 * found.error),
             cell.estimator << ": " << found.value);
}

void check_near(const Figure& found, double truth) {
  BOOST_TEST(std::abs(found.value - truth) < 3.5 * found.error, found.value << " for " << truth);
}

constexpr std::string_view valid_toml = R"(sizes = [50]
coefficients = [1, 2]
noise = ["gaussian"]
estimators = [
  "gaussian",
  "huber",
]
)";

std::string edited(std::string_view from, std::string_view to) {
  std::string text(valid_toml);
  return from.empty() ? text.append(to) : text.replace(text.find(from), from.size(), to);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(simulate_test)

BOOST_AUTO_TEST_CASE(efficiencies_are_those_of_theory, *boost::unit_test::label("monte_carlo")) {
  Study study{.sizes = {5000}, .coefficients = {1, 2}, .noise = {Gaussian{}}, .replications = 1200};
  study.estimators = {{Gaussian{}}, {Laplace{}}, {Huber{}}};
  const StudyResult normal = simulate(study);
  check_efficiency(normal.cells[1], 2 / std::numbers::pi);
  check_efficiency(normal.cells[2], 0.95);

  // With scales exp(a x), the slope's variance is (1 + 4 a^2) exp(2 a^2) / n unweighted, and
  // exp(-2 a^2) / n weighted.
  study.contamination = {{.kind = Kind::uneven, .size = 0.4}};
  study.estimators = {{.loss = Gaussian{}, .true_weights = true}, {Gaussian{}}};
  check_efficiency(simulate(study).cells[1], std::exp(-0.64) / 1.64);

  study.contamination = {{}};
  study.noise = {Laplace{}};
  study.estimators = {{Laplace{}}, {Gaussian{}}};
  check_efficiency(simulate(study).cells[1], 0.5);
}

BOOST_AUTO_TEST_CASE(the_figures_of_a_sample_mean_and_their_errors_are_the_textbook_ones) {
  const Study study{.sizes = {25},
                    .coefficients = {7},
                    .scale = 10,
                    .noise = {Gaussian{}},
                    .estimators = {{Gaussian{}}},
                    .replications = 10'000,
                    .level = 0.9};
  const CoefficientFigures mean = simulate(study).cells[0].coefficients[0];
  check_near(mean.bias, 0);
  check_near(mean.rmse, 2);
  check_near(mean.coverage, 0.9);
  check_near(mean.width, 2 * 1.710882 * 2 * 0.98964);  // t(24), and the mean of s / sigma.
  // 10,000 draws know each of these errors to under 2%.
  CHECK_CLOSE(mean.bias.error, 0.02, 0.05);
  CHECK_CLOSE(mean.rmse.error, 0.02 / std::numbers::sqrt2, 0.05);
  CHECK_CLOSE(mean.coverage.error, 0.003, 0.05);
  BOOST_TEST(mean.efficiency.value == 1);
  BOOST_TEST(mean.efficiency.error == 0);
}

BOOST_AUTO_TEST_CASE(the_error_of_an_efficiency_is_its_spread_over_seeds,
                     *boost::unit_test::label("monte_carlo")) {
  Study study{.sizes = {20}, .coefficients = {0}, .noise = {Gaussian{}}, .replications = 100};
  study.estimators = {{Gaussian{}}, {Laplace{}}};
  Eigen::ArrayXd values(100);
  Eigen::ArrayXd errors(100);
  for (Index seed = 0; seed < values.size(); ++seed) {
    study.seed = seed;
    const Figure efficiency = simulate(study).cells[1].coefficients[0].efficiency;
    values[seed] = efficiency.value;
    errors[seed] = efficiency.error;
  }
  // 100 seeds know a spread to 7%.
  CHECK_CLOSE(errors.mean(), std::sqrt((values - values.mean()).square().mean()), 0.22);
}

BOOST_AUTO_TEST_CASE(designs_and_contamination_are_as_stated) {
  Study study{.sizes = {1000}, .coefficients = {1, 2, -1}, .scale = 3, .noise = {Gaussian{}}};
  study.estimators = {{Gaussian{}}};
  for (const auto law : {StudyDesign::Law::normal, StudyDesign::Law::uniform}) {
    study.design = {.law = law, .correlation = 0.8};
    const double width = simulate(study).cells[0].coefficients[1].width.value;
    CHECK_CLOSE(width, 2 * 1.9623 * 3 / std::sqrt(1000 * (1 - 0.64)), 0.005);
  }
  study.design = {};
  study.contamination = {{Kind::outliers, 0.1, 5}, {Kind::leverage, 0.1, 5}};
  const StudyResult result = simulate(study);
  check_near(result.cells[0].coefficients[0].bias, 0.1 * 5 * 3);
  // An error of variance 25 * 0.1 * 0.9 in x1 attenuates its slope.
  CHECK_CLOSE(result.cells[1].coefficients[1].bias.value, (2 / 3.25) - 2, 0.01);
}

BOOST_AUTO_TEST_CASE(threads_and_processes_change_no_bit) {
  const Study study = small_study();
  const std::string expected = figures(simulate(study, {.threads = 1}));
  BOOST_TEST(figures(simulate(study, {.threads = 2})) == expected);

  constexpr int ranks = 3;
  std::barrier barrier(ranks);
  std::vector<std::string> board(ranks);
  std::vector<std::string> found(ranks);
  const auto run = [&](int rank) {
    const auto exchange = [&](const std::string& message) {
      board[rank] = message;
      barrier.arrive_and_wait();
      std::vector<std::string> all = board;
      barrier.arrive_and_wait();
      return all;
    };
    found[rank] = figures(simulate(study, {.threads = 1, .cluster = {rank, ranks, exchange}}));
  };
  std::array threads{std::thread(run, 0), std::thread(run, 1), std::thread(run, 2)};
  for (std::thread& thread : threads) thread.join();
  for (const std::string& text : found) BOOST_TEST(text == expected);
}

BOOST_AUTO_TEST_CASE(a_cell_depends_on_the_seed_and_not_on_the_rest_of_the_grid) {
  Study study = small_study();
  const auto last_rmse = [&] { return simulate(study).cells.back().coefficients[1].rmse.value; };
  const double expected = last_rmse();
  study.sizes = {60};
  study.noise = {study.noise[1]};
  study.estimators = {study.estimators[2]};
  BOOST_TEST(last_rmse() == expected);
  study.seed = 2;
  BOOST_TEST(last_rmse() != expected);
}

BOOST_AUTO_TEST_CASE(a_stopped_study_resumes_to_the_same_bits_and_can_be_extended) {
  const Scratch folder;
  const std::string checkpoint = folder / "checkpoint";
  Study study = small_study();
  Index stopped_at = 0;
  const auto stop = [&](Index done, Index /*total*/) {
    stopped_at = done;
    if (done > 20) throw std::logic_error("stop");
  };
  BOOST_CHECK_THROW(simulate(study, {.checkpoint = checkpoint, .on_progress = stop}),
                    std::logic_error);
  std::vector<Index> seen;
  const SimulateOptions options{.checkpoint = checkpoint,
                                .on_progress = [&](Index done, Index) { seen.push_back(done); }};
  BOOST_TEST(figures(simulate(study, options)) == figures(simulate(study)));
  BOOST_TEST(seen.front() == stopped_at);
  BOOST_TEST(stopped_at < seen.back());
  study.replications = 55;
  BOOST_TEST(figures(simulate(study, options)) == figures(simulate(study)));
}

BOOST_AUTO_TEST_CASE(a_file_that_is_not_this_studys_checkpoint_is_refused_and_kept) {
  const Scratch folder;
  const std::string checkpoint = folder / "checkpoint";
  const SimulateOptions options{.checkpoint = checkpoint};
  Study study = small_study();
  study.estimators = {{typed_loss({.formula = "u^2"})}};
  simulate(study, options);
  const auto size = std::filesystem::file_size(checkpoint);
  Study other = study;
  other.estimators = {{typed_loss({.formula = "u^4"})}};
  CHECK_REFUSED(simulate(other, options), "another study");
  other = study;
  other.replications = 10;
  CHECK_REFUSED(simulate(other, options), "holds more than the 10 replications");
  BOOST_TEST(std::filesystem::file_size(checkpoint) == size);
  std::filesystem::resize_file(checkpoint, size - 1);
  CHECK_REFUSED(simulate(study, options), "damaged");
  write_file(checkpoint, "notes");
  CHECK_REFUSED(simulate(study, options), "no checkpoint");
  BOOST_TEST(std::filesystem::file_size(checkpoint) == 5);
}

BOOST_AUTO_TEST_CASE(failed_fits_are_counted_with_a_reason) {
  // Any two of three rows can be fitted exactly, and then Cauchy's likelihood has only a spike.
  Study study{.sizes = {3}, .coefficients = {1, 2}, .noise = {Gaussian{}}, .replications = 5};
  study.estimators = {{Gaussian{}}, {.loss = Cauchy{}, .name = "=cauchy"}};
  const StudyResult result = simulate(study);
  BOOST_TEST(result.cells[0].failures == 0);
  BOOST_TEST(result.cells[1].failures == 5);
  BOOST_TEST(std::isnan(result.cells[1].coefficients[0].rmse.value));
  CHECK_CONTAINS(summary(result), "The first failure of =cauchy: the scale collapses");
  CHECK_CONTAINS(to_csv(result), csv_cell("=cauchy") + ",x1,2,5,5,NA,NA,");
  const auto cell = nlohmann::json::parse(to_json(result))["cells"][1];
  BOOST_TEST(cell["failures"] == 5);
  BOOST_TEST(cell["coefficients"][0]["bias"].is_null());
}

BOOST_AUTO_TEST_CASE(a_file_gives_the_study_that_it_states) {
  const Study read = parse_study(R"toml(
    replications = 2e1
    seed = 4
    level = 0.8
    scale = 2
    sizes = 40
    coefficients = [1, -0.5]
    noise = [{ loss = "barron.toml", shapes = { alpha = 1.5 } }]
    design = { law = "uniform", correlation = 0.3, intercept = false, fixed = true }
    [[contamination]]
    kind = "uneven"
    size = 0.2
    [[estimators]]
    loss = "huber(k=2)"
    true_weights = true
    covariance = "hc1"
    solver = "irls"
    [[estimators]]
    name = "joint"
    loss = "gaussian"
    scale_model = "~ x1")toml",
                                 "text", "examples");
  const Study built{.sizes = {40},
                    .design = {StudyDesign::Law::uniform, 0.3, false, true},
                    .coefficients = {1, -0.5},
                    .scale = 2,
                    .noise = {read_loss("examples/barron.toml").with("alpha", 1.5)},
                    .contamination = {{.kind = Kind::uneven, .size = 0.2}},
                    .estimators = {{find_loss("huber(k=2)"), {}, true, {}, "hc1", "irls"},
                                   {.loss = Gaussian{}, .name = "joint", .scale_model = "~ x1"}},
                    .replications = 20,
                    .level = 0.8,
                    .seed = 4};
  const StudyResult result = simulate(read);
  BOOST_TEST(figures(result) == figures(simulate(built)));
  BOOST_TEST(result.cells[1].coefficients[0].name == "x1");
  BOOST_TEST(result.cells[1].failures == 0);
}

BOOST_AUTO_TEST_CASE(a_mistake_in_the_file_names_its_line_and_key) {
  const std::vector<std::array<std::string_view, 3>> mistakes{
      {"", "replicatons = 5", "line 8, key `replicatons`: there is no such key. Did you mean"},
      {"", "replications = 1", "line 8, key `replications`: this is 1"},
      {"", "level = 95", "line 8, key `level`"},
      {"", "scale = nan", "line 8, key `scale`"},
      {"", "[design]\ncorrelation = 1", "line 9, key `design.correlation`"},
      {"", "[design]\nseed = 1", "line 9, key `design.seed`"},
      {"", "[[contamination]]\nkind = 'wild'", "line 9, key `contamination[0].kind`"},
      {"", "[[contamination]]\nkind = 'uneven'", "line 8, key `contamination[0].size`"},
      {"", "contamination = {kind='outliers', share=10, size=1}", "line 8, key `contamination"},
      {"", "seed = ", "line 8, column"},
      {"[50]", "[50, 2]", "line 1, key `sizes[1]`: this is 2 but must be more than"},
      {"[50]", "[1e12]", "line 1, key `sizes[0]`"},
      {"[50]", "['50']", "line 1, key `sizes[0]`: expected a number"},
      {"[50]", "[]", "line 1, key `sizes`: a study needs at least one"},
      {"sizes = [50]", "", "key `sizes`: this key is needed"},
      {"[\"gaussian\"]", "['student_t']", "line 3, key `noise[0]`: the true noise needs a value"},
      {"[\"gaussian\"]", "['huber']", "line 3, key `noise[0]`: huber is a robust loss"},
      {"huber", "hubert", "line 6, key `estimators[1]`: there is no loss"},
      {"huber", "absent.toml", "line 6, key `estimators[1]`"},
      {"huber", "gaussian", "line 6, key `estimators[1]`: gaussian is listed twice"},
      {"\"huber\"", "{loss='huber', solver='lp'}", "line 6, key `estimators[1]`: solver lp"}};
  for (const auto& [from, to, message] : mistakes) {
    const std::string text = edited(from, to);
    const std::string expected = "s.toml, " + std::string(message);
    CHECK_REFUSED(parse_study(text, "s.toml"), expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
