// Rows that are far out in x, and would hold a fit that suits none of the others.
#include "tests/support.hpp"

namespace mest::test {

BOOST_AUTO_TEST_SUITE(leverage_test)

// Least squares goes through the far rows, and is a maximum's neighbour, but the truth is likelier.
BOOST_AUTO_TEST_CASE(rows_of_bad_leverage_hide_no_better_maximum,
                     *boost::unit_test::label("monte_carlo")) {
  constexpr Index rows = 3000;
  const Options options{.inference = Inference::none};
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Index columns = std::array{1, 4, 30}.at(seed % 3);
    MatrixXd x =
        vector_of(Distribution(Gaussian{}).sample(rows * columns, seed)).reshaped(rows, columns);
    const VectorXd y =
        x.rowwise().sum() + vector_of(Distribution(Gaussian{}).sample(rows, seed + 99));
    x.col(0).head(seed % 2 == 0 ? 40 : 120).array() += seed % 2 == 0 ? 50 : 12;
    const VectorXd errors = y - x.rowwise().sum();
    for (const Loss& loss : {Loss(StudentT{}), Loss(Cauchy{}), Loss(ContaminatedNormal{})}) {
      const double at_truth = fit(MatrixXd(rows, 0), errors, loss, options).objective();
      BOOST_TEST(fit(x, y, loss, options).objective() < at_truth, loss.label()
                                                                      << ", seed " << seed);
    }
  }
}

// The far rows are too few, or too near, for a small sample to resist them.
BOOST_AUTO_TEST_CASE(slight_leverage_hides_no_better_maximum,
                     *boost::unit_test::label("monte_carlo")) {
  struct Case {
    Index rows, columns, far_rows;
    double shift, slope;
  };
  const Options options{.inference = Inference::none};
  for (const auto [rows, columns, far_rows, shift, slope] :
       {Case{900, 6, 3, 50, 0.3}, Case{300, 1, 2, 45, 0.35}, Case{7000, 15, 1100, 4, 5}}) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Distribution normal(Gaussian{});
      MatrixXd x = vector_of(normal.sample(rows * columns, seed)).reshaped(rows, columns);
      const VectorXd y = slope * x.rowwise().sum() + vector_of(normal.sample(rows, seed + 99));
      x.col(0).head(far_rows).array() += shift;
      const VectorXd errors = y - slope * x.rowwise().sum();
      const double at_truth = fit(MatrixXd(rows, 0), errors, Cauchy{}, options).objective();
      BOOST_TEST(fit(x, y, Cauchy{}, options).objective() < at_truth, rows << ", seed " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(far_rows_are_found_in_the_first_column_of_a_model_with_no_intercept,
                     *boost::unit_test::label("monte_carlo")) {
  const Options options{.inference = Inference::none, .intercept = false};
  const Distribution normal(Gaussian{});
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    MatrixXd x = vector_of(normal.sample(1800, seed)).reshaped(900, 2);
    const VectorXd y = x.rowwise().sum() / 2 + vector_of(normal.sample(900, seed + 99));
    x.col(0).head(9).array() += 30;
    const MatrixXd swapped = x.rowwise().reverse();
    CHECK_CLOSE(fit(x, y, Cauchy{}, options).objective(),
                fit(swapped, y, Cauchy{}, options).objective(), 1e-9);
  }
}

// Like rainfall, the first column is 0 in most rows. A fill value or a slip spoils a few.
BOOST_AUTO_TEST_CASE(far_rows_are_found_in_a_column_that_is_mostly_tied,
                     *boost::unit_test::label("monte_carlo")) {
  constexpr Index rows = 1200;
  const Options options{.inference = Inference::none};
  const Distribution normal(Gaussian{});
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Index columns = 1 + static_cast<Index>(seed % 2) * 3;
    MatrixXd x = vector_of(normal.sample(rows * columns, seed)).reshaped(rows, columns);
    const double dry = std::array{0.2, 0.6, 1.1}.at(seed % 3);
    x.col(0) = (x.col(0).array() - dry).max(0);
    if (seed >= 16) x.col(0) = x.col(0).cwiseSign();
    const VectorXd y = 4 * x.rowwise().sum() + vector_of(normal.sample(rows, seed + 99));
    x.col(0).head(5).setConstant(std::array{40.0, 99.0, -9999.0, 1e20}.at(seed / 2 % 4));
    const VectorXd errors = y - 4 * x.rowwise().sum();
    for (const Loss& loss : {Loss(StudentT{}), Loss(Cauchy{}), Loss(ContaminatedNormal{})}) {
      const double at_truth = fit(MatrixXd(rows, 0), errors, loss, options).objective();
      BOOST_TEST(fit(x, y, loss, options).objective() < at_truth, loss.label()
                                                                      << ", seed " << seed);
    }
    BOOST_TEST(std::abs(fit(x, y, Tukey{}, options).estimates()[1] - 4) < 1, "seed " << seed);
  }
}

// The wide part can take them, but only if the scale waits for it.
BOOST_AUTO_TEST_CASE(fill_values_in_x_neither_mislead_nor_slow_a_light_tailed_mixture) {
  const Options options{.inference = Inference::none};
  for (const double fill : {-9999.0, 1e8, 1e20}) {
    Sample sample = make_sample(400, 12, 3, Gaussian{});
    sample.y += 5 * sample.x.col(1);
    const Fit clean = fit(sample.x.bottomRows(398), sample.y.tail(398), Gaussian{});
    sample.x.col(1).head(2).setConstant(fill);
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{}, options);
    BOOST_TEST_REQUIRE(found.converged(), fill);
    BOOST_TEST(difference(vector_of(found.estimates()), vector_of(clean.estimates())) < 1e-2, fill);
    BOOST_TEST(found.passes() < 1000, fill);
  }
}

// Such a column's slope is drawn to 0, where the fit goes through the fill values.
BOOST_AUTO_TEST_CASE(fill_values_in_a_column_with_no_effect_do_not_make_a_search_crawl) {
  Sample sample = make_sample(1500, 20, 5);
  sample.y -= sample.truth[1] * sample.x.col(0);
  sample.x.col(0).head(25).setConstant(1e10);
  int passes = 0;
  const Options options{.inference = Inference::none,
                        .on_progress = [&](const Progress&) { ++passes; }};
  const Fit found = fit(sample.x, sample.y, StudentT{}, options);
  BOOST_TEST((found.converged() && passes < 1000));
  BOOST_TEST(found.objective() <
             fit(sample.x.rightCols(19), sample.y, StudentT{}, options).objective());
}

// The fit through the far rows has an S-scale only a little larger, and in a sample often smaller.
BOOST_AUTO_TEST_CASE(the_s_estimate_is_not_left_to_a_sample_between_two_close_valleys,
                     *boost::unit_test::label("monte_carlo")) {
  constexpr Index rows = 4000;
  const Distribution normal(Gaussian{});
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    MatrixXd x = vector_of(normal.sample(rows, seed));
    x.bottomRows(rows * 3 / 5).setZero();
    const VectorXd y = x + vector_of(normal.sample(rows, seed + 99));
    x.topRows(250).array() += 30;
    const double at_truth = fit(MatrixXd(rows, 0), VectorXd(y - x), Tukey{}).scale();
    BOOST_TEST(fit(x, y, Tukey{}).scale() < 1.001 * at_truth, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
