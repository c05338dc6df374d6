#include "tests/support.hpp"

namespace mest::test {
namespace {

std::string names(const Table& table, std::string_view formula) {
  std::string joined;
  for (const Estimate& estimate : fit(table, formula, Gaussian{}).coefficients())
    joined += estimate.name + ";";
  return joined;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(table_test)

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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
