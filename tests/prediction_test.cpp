#include "tests/support.hpp"

#include <Eigen/LU>
#include <boost/math/distributions/students_t.hpp>
#include <nlohmann/json.hpp>

#include <fstream>

namespace mest::test {
namespace {

Table with_groups(const Sample& sample) {
  Table table = sample.table();
  std::vector<std::string> groups;
  std::vector<double> weights;
  for (Index i = 0; i < table.rows(); ++i) {
    groups.emplace_back(std::array{"low", "high", "\"mid\" é"}[i % 3]);
    weights.push_back(1.0 + static_cast<double>(i % 4));
  }
  table.add_text("g", groups);
  table.add("w", weights);
  return table;
}

void check_survives_saving(const Fit& original, const Table& table) {
  BOOST_TEST_REQUIRE(original.converged());
  const Fit loaded = parse_model(to_model(original));
  // The CSV holds each double exactly.
  BOOST_TEST(to_csv(predict(loaded, table)) == to_csv(predict(original, table)));
  BOOST_TEST(to_model(loaded) == to_model(original));
  BOOST_TEST(summary(parse_model(to_model(original, true))) == summary(original));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(prediction_test)

BOOST_AUTO_TEST_CASE(gaussian_intervals_are_the_textbook_ones) {
  const Sample sample = make_sample(25, 2, 1);
  const Fit found = fit(sample.x, sample.y, Gaussian{});
  const Predictions next = predict(found, sample.x, {.level = 0.9});
  const MatrixXd x = sample.design();
  const MatrixXd hat = x * (x.transpose() * x).inverse() * x.transpose();
  const VectorXd fitted = hat * sample.y;
  const double reach =
      quantile(boost::math::students_t(22), 0.95) * (sample.y - fitted).norm() / std::sqrt(22);
  const auto leverage = hat.diagonal().array();
  BOOST_TEST(difference(vector_of(next.mean_lower), fitted.array() - reach * leverage.sqrt()) <
             1e-12);
  BOOST_TEST(difference(vector_of(next.upper), fitted.array() + reach * (1 + leverage).sqrt()) <
             1e-12);
}

BOOST_AUTO_TEST_CASE(new_rows_miss_each_end_of_their_interval_as_often_as_stated) {
  for (const auto& [truth, fitted] : {std::pair{"gumbel", "gumbel"},
                                      {"student_t(df=3)", "student_t"},
                                      {"skew_normal(alpha=-4)", "skew_normal"},
                                      {"student_t(df=3)", "huber"}}) {
    const Sample all = make_sample(40'000, 2, 3, find_loss(truth));
    const Fit found = fit(all.x.topRows(20'000), all.y.head(20'000), find_loss(fitted));
    const Predictions next = predict(found, all.x.bottomRows(20'000));
    const auto y = all.y.tail(20'000).array();
    // 500 are expected, with a standard deviation of about 30 from both samples.
    BOOST_TEST(std::abs((y < vector_of(next.lower).array()).count() - 500) < 110, fitted);
    BOOST_TEST(std::abs((y > vector_of(next.upper).array()).count() - 500) < 110, fitted);
  }
}

BOOST_AUTO_TEST_CASE(a_missing_value_keeps_its_row_and_a_new_level_is_refused) {
  const Fit found = fit(with_groups(make_sample(60, 1, 2)), "y ~ x1 + g", Gaussian{});
  const std::vector<double> fitted = found.predict(parse_csv("g,x1\nhigh,NA\nlow,2\nNA,1\n"));
  BOOST_TEST((std::isnan(fitted[0]) && std::isnan(fitted[2])));
  BOOST_TEST(fitted[1] == found.estimates()[0] + 2 * found.estimates()[1] +
                              found.coefficient("glow").estimate,
             boost::test_tools::tolerance(1e-14));
  CHECK_REFUSED(found.predict(parse_csv("g,x1\nlow,1\nhihg,2\n")), "line 3, column `g`: \"hihg\"");
  CHECK_REFUSED(found.predict(parse_csv("x1\n1\n")), "no column `g`");
}

BOOST_AUTO_TEST_CASE(a_saved_model_predicts_the_same_bits) {
  const Table table = with_groups(make_sample(150, 2, 4));
  for (const Loss& loss : every_loss()) {
    BOOST_TEST_CONTEXT(loss.label()) {
      check_survives_saving(fit(table, "y ~ log(x1) + x2 * g", loss, {.weights = "w"}), table);
    }
  }
  const Loss typed = read_loss("examples/barron.toml");
  check_survives_saving(fit(table, "y ~ x1 + offset(x2)", typed, {.scale_model = "~ g"}), table);
  check_survives_saving(fit(table, "y ~ x1 + I(2 * x1) + factor(w)", Huber{}), table);
  check_survives_saving(fit(table, "y ~ x2", Laplace{}, {.covariance = "bootstrap"}), table);
  check_survives_saving(
      fit(table, "y ~ a + b * x1^c + d * x2", Cauchy{}, {.start = parse_start("a=0,b=1,c=1,d=0")}),
      table);
}

// Each format has a model of examples/data/engel.csv here, and what it predicted when it was saved.
BOOST_AUTO_TEST_CASE(a_model_of_each_format_version_opens_and_predicts_as_it_did) {
  const Table rows = read_csv("tests/models/rows.csv");
  const int latest = nlohmann::json::parse(to_model(load("tests/models/1.json")))["format_version"];
  for (int format = 1; format <= latest; ++format) {
    const std::string stem = "tests/models/" + std::to_string(format);
    const Table found = parse_csv(to_csv(predict(load(stem + ".json"), rows)));
    for (const Table expected = read_csv(stem + ".csv");
         const Column& column : expected.columns()) {
      for (Index row = 0; row < rows.rows(); ++row) {
        // Another processor may round otherwise, and a quantile is found by search.
        BOOST_TEST(found.numbers(column.name)[row] == column.values[row],
                   boost::test_tools::tolerance(1e-9));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_or_later_model_is_refused) {
  const std::string text = to_model(load("tests/models/1.json"));
  auto later = nlohmann::json::parse(text);
  later["format_version"] = 1000;
  CHECK_REFUSED(parse_model(later.dump()), "format version 1000, from a later mest");
  CHECK_REFUSED(parse_model(text.substr(0, text.size() / 2)), "damaged");
  CHECK_REFUSED(parse_model(std::string(100'000, '[')), "nested");
  // Whatever is wrong with one value, the outcome is a prediction or an InputError.
  const Table rows = read_csv("tests/models/rows.csv");
  const auto whole = nlohmann::json::parse(text);
  const auto leaves = whole.flatten();
  int refusals = 0;
  for (const auto& leaf : leaves.items()) {
    for (const nlohmann::json& wrong : {nlohmann::json(), {{"a", 1}}, nlohmann::json(99'999)}) {
      auto damaged = whole;
      damaged[nlohmann::json::json_pointer(leaf.key())] = wrong;
      const auto use = [&] { static_cast<void>(parse_model(damaged.dump()).predict(rows)); };
      refusals += error_of(use) == "no error" ? 0 : 1;
    }
  }
  BOOST_TEST(refusals > std::ssize(leaves));
}

BOOST_AUTO_TEST_CASE(each_row_of_the_data_has_a_line_of_results) {
  const Table table = parse_csv("x,y\n0,0\n1,1\n2,NA\n3,3\n4,4\n5,50\n6,6\n");
  const Table rows = parse_csv(rows_to_csv(fit(table, "y ~ x", Tukey{}), table));
  BOOST_TEST(rows.rows() == 7);
  BOOST_TEST(std::isnan(rows.numbers("residual")[2]));
  BOOST_TEST(rows.numbers("residual")[5] == 45, boost::test_tools::tolerance(1e-12));
  BOOST_TEST((rows.numbers("robust_weight")[5] == 0 && rows.numbers("robust_weight")[4] == 1));
}

BOOST_AUTO_TEST_CASE(a_row_outside_a_transforms_domain_is_named) {
  const Fit line = fit(parse_csv("x,y\n1,2\n2,4\n3,5\n"), "y ~ log(x)", Gaussian{});
  BOOST_TEST(predict(line, parse_csv("x\nNA\n2\n")).warnings.empty());
  const Predictions found = predict(line, parse_csv("x\nNA\n0\n2\n"));
  CHECK_CONTAINS(found.warnings.at(0), "line 3");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
