#include "tests/support.hpp"

#include <fmt/format.h>

namespace mest::test {
namespace {

std::string names(const Table& table, std::string_view formula) {
  std::string joined;
  for (const Estimate& estimate : fit(table, formula, Gaussian{}).coefficients())
    joined += estimate.name + ";";
  return joined;
}

// Two crossed factors, a number, and a response that depends on all three.
Table crossed(Index rows) {
  const Sample sample = make_sample(rows, 1, 5);
  std::vector<std::string> g;
  std::vector<double> dose;
  std::vector<double> y;
  for (Index i = 0; i < rows; ++i) {
    g.emplace_back(std::array{"b", "B", "a"}[i % 3]);
    dose.push_back(std::array{10, 2}[i % 2]);
    y.push_back(sample.y[i] + static_cast<double>(i % 6));
  }
  Table table;
  table.add("y", y);
  table.add("x", {sample.x.data(), sample.x.data() + rows});
  table.add_text("g", g);
  table.add("dose", dose);
  return table;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(formula_test)

BOOST_AUTO_TEST_CASE(terms_are_named_and_ordered_as_in_r) {
  Table table = make_sample(30, 2, 1).table();
  table.add("my col", std::vector<double>(30, 1));
  BOOST_TEST(names(table, "y ~ .") == "(Intercept);x1;x2;`my col`;");
  BOOST_TEST(names(table, "y ~ . - `my col` - 1") == "x1;x2;");
  BOOST_TEST(names(table, "y ~ 0 + x2 + (x1 + x2)") == "x2;x1;");
  BOOST_TEST(names(table, "y~log( x1 )+I(x2^2)+I(2*x1/3+1e5*x2)") ==
             "(Intercept);log(x1);I(x2^2);I(2 * x1/3 + 1e+05 * x2);");
  CHECK_REFUSED(names(table, "y ~ x1^2"), "write I(x1^2)");
  CHECK_REFUSED(names(table, "y + x1"), "expected RESPONSE ~ TERMS");
}

BOOST_AUTO_TEST_CASE(a_formula_gives_the_fit_and_predictions_of_its_columns) {
  const Sample sample = make_sample(200, 2, 2);
  MatrixXd x(200, 2);
  x << sample.x.col(0).array().log(), sample.x.col(1).array().cube();
  const Fit expected = fit(x, sample.y, Huber{});
  const Fit found = fit(sample.table(), "y ~ log(x1) + I(x2^3)", Huber{});
  BOOST_TEST(difference(vector_of(found.estimates()), vector_of(expected.estimates())) < 1e-9);
  BOOST_TEST(difference(vector_of(found.predict(sample.table())),
                        x * vector_of(found.estimates()).tail(2) +
                            VectorXd::Constant(200, found.estimates()[0])) < 1e-14);
  BOOST_TEST(std::isnan(found.predict(parse_csv("x1,x2\nNA,1\n"))[0]));
}

// The expected names are those that R's model.matrix gives in the C locale.
BOOST_AUTO_TEST_CASE(factors_are_coded_as_in_r) {
  const Table table = crossed(60);
  BOOST_TEST(names(table, "y ~ g") == "(Intercept);ga;gb;");
  BOOST_TEST(names(table, "y ~ g - 1") == "gB;ga;gb;");
  BOOST_TEST(names(table, "y ~ x:g + x") == "(Intercept);x;x:ga;x:gb;");
  BOOST_TEST(names(table, "y ~ g/x") == "(Intercept);ga;gb;gB:x;ga:x;gb:x;");
  BOOST_TEST(names(table, "y ~ g * factor(dose)") ==
             "(Intercept);ga;gb;factor(dose)10;ga:factor(dose)10;gb:factor(dose)10;");
  BOOST_TEST(names(table, "y ~ (x + dose)^2 + I(x > 1)") ==
             "(Intercept);x;dose;I(x > 1)TRUE;x:dose;");
}

BOOST_AUTO_TEST_CASE(a_factor_gives_the_fit_of_its_indicators_under_every_loss) {
  const Table table = crossed(240);
  MatrixXd x(240, 5);
  for (Index i = 0; i < 240; ++i) {
    const double value = table.numbers("x")[i];
    const double a = i % 3 == 2 ? 1 : 0;
    const double b = i % 3 == 0 ? 1 : 0;
    x.row(i) << value, a, b, value * a, value * b;
  }
  for (const Loss& loss : registered_losses()) {
    const Options options{.inference = Inference::none};
    const Fit found = fit(table, "y ~ x * g", loss, options);
    BOOST_TEST(found.converged(), loss.name());
    BOOST_TEST(found.objective() == fit(x, table.numbers("y"), loss, options).objective(),
               boost::test_tools::tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(a_factor_in_the_scale_model_gives_each_group_its_own_spread) {
  const Fit found = fit(crossed(300), "y ~ g", Gaussian{}, {.scale_model = "~ g"});
  const VectorXd residuals = vector_of(found.residuals());
  for (const Index first : {0, 1, 2}) {
    const double spread = residuals(Eigen::seq(first, 299, 3)).norm() / 10;
    BOOST_TEST(found.scales()[first] == spread, boost::test_tools::tolerance(1e-8));
  }
}

BOOST_AUTO_TEST_CASE(an_offset_moves_its_coefficient_by_one_and_leaves_the_predictions) {
  const Table table = crossed(60);
  const Fit plain = fit(table, "y ~ x", Huber{});
  const Fit offset = fit(table, "y ~ x + offset(x)", Huber{});
  BOOST_TEST(offset.estimates()[1] + 1 == plain.estimates()[1], boost::test_tools::tolerance(1e-8));
  BOOST_TEST(difference(vector_of(offset.predict(table)), vector_of(plain.predict(table))) < 1e-8);
}

BOOST_AUTO_TEST_CASE(a_level_whose_rows_are_all_dropped_goes_too) {
  const Table table = parse_csv("y,g\nNA,a\n1,b\n2,b\n4,c\n6,c\n");
  BOOST_TEST(names(table, "y ~ g") == "(Intercept);gc;");
}

BOOST_AUTO_TEST_CASE(dates_and_row_labels_become_factors_only_on_request) {
  std::string text = "y,day,id\n";
  for (int i = 0; i < 120; ++i) text += fmt::format("{},2024-03-{:02},row{}\n", i % 7, i % 30, i);
  const Table table = parse_csv(text);
  CHECK_REFUSED(names(table, "y ~ day"), "30 different dates");
  CHECK_REFUSED(names(table, "y ~ . - day"), "120 different labels");
  BOOST_TEST(fit(table, "y ~ factor(day)", Gaussian{}).rank() == 30);
}

BOOST_AUTO_TEST_CASE(a_formula_past_a_limit_is_refused) {
  const Table table = make_sample(30, 40, 1).table();
  CHECK_REFUSED(names(table, "y ~ .^9"), "limit");
  CHECK_REFUSED(names(table, "y ~ " + std::string(5000, '(') + "x1" + std::string(5000, ')')),
                "nest");
  CHECK_REFUSED(names(table, "y ~ x1" + std::string(200'000, ' ') + "+ x2"), "limit");
  CHECK_REFUSED(names(table, "y ~ xx40"), "Did you mean `x40`");
}

BOOST_AUTO_TEST_CASE(conditions_and_baselines_mean_what_they_do_in_r) {
  const Table table = parse_csv("g,on,x,y\na,TRUE,-2,1\na,TRUE,0,3\nb,FALSE,0,6\nb,FALSE,2,8\n");
  const auto effect = [&](const char* formula) {
    return fit(table, formula, Gaussian{}).estimates()[1];
  };
  const auto close = boost::test_tools::tolerance(1e-12);
  BOOST_TEST(effect("y ~ relevel(g, \"b\")") == -5, close);
  BOOST_TEST(effect("y ~ relevel(factor(g), ref = \"a\")") == 5, close);
  BOOST_TEST(effect("y ~ I(on == TRUE)") == -5, close);
  BOOST_TEST(effect("y ~ I(!x > 1)") == (10.0 / 3) - 8, close);
  CHECK_REFUSED(effect("y ~ relevel(g, \"c\")"), "no row in use has that level");
  CHECK_REFUSED(effect("y ~ I(-1 < x < 1)"), "comparisons do not chain");
  CHECK_REFUSED(effect("y ~ x + (1 | g)"), "no random effects");
  CHECK_REFUSED(fit(table, "y ~ x", Gaussian{}, {.scale_model = "~ y"}), "its own scale");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
