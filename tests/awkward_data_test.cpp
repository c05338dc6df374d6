#include "tests/support.hpp"

namespace mest::test {

BOOST_AUTO_TEST_SUITE(awkward_data_test)

BOOST_AUTO_TEST_CASE(rows_with_no_weight_or_a_missing_value_leave_the_fit) {
  Sample sample = make_sample(300, 2, 1);
  const MatrixXd kept_x = sample.x.middleRows(2, 295);
  const VectorXd kept_y = sample.y.segment(2, 295);
  VectorXd weights = VectorXd::Ones(300);
  weights[0] = weights[299] = 0;
  sample.y[0] = HUGE_VAL;
  weights[1] = sample.y[297] = sample.x(298, 1) = std::nan("");
  for (const Loss& loss : every_loss()) {
    const Fit found = fit(sample.x, sample.y, loss, {.weights = weights});
    const Fit expected = fit(kept_x, kept_y, loss);
    BOOST_TEST((found.rows() == 295 && found.rows_dropped() == 3));
    BOOST_TEST(difference(vector_of(found.std_errors()), vector_of(expected.std_errors())) < 1e-12);
    BOOST_TEST(found.objective() == expected.objective(), boost::test_tools::tolerance(1e-12));
    BOOST_TEST(
        (std::isnan(found.residuals()[1]) && found.residuals()[2] == expected.residuals()[0]));
  }
}

BOOST_AUTO_TEST_CASE(an_exact_fit_has_scale_zero_under_every_loss_and_solver) {
  for (const Index rows : {3, 25, 3000}) {
    Sample sample = make_sample(rows, 2, 2);
    sample.x.col(1).array() += 1000;
    sample.y = sample.design() * sample.truth;
    for (const Loss& loss : every_loss()) {
      for (const std::string& solver : solvers_for(loss)) {
        BOOST_TEST_INFO_SCOPE(loss.label() << ", " << solver << ", " << rows << " rows");
        const Fit found = fit(sample.x, sample.y, loss, {.solver = solver});
        BOOST_TEST((found.converged() && found.scale() == 0));
        BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 1e-8);
        BOOST_TEST_REQUIRE(found.warnings().size() == 1);
        CHECK_CONTAINS(found.warnings()[0], "exact");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_constant_response_is_an_exact_fit) {
  const Sample sample = make_sample(40, 2, 3);
  for (const double level : {0.0, 0.1}) {
    const VectorXd y = VectorXd::Constant(40, level);
    for (const Loss& loss : every_loss()) {
      const Fit found = fit(sample.x, y, loss);
      BOOST_TEST((found.converged() && found.scale() == 0 && found.estimates()[0] == level),
                 loss.label());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_robust_loss_finds_an_exact_majority) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Index rows = seed % 3 == 0 ? 2000 : 50;
    Sample sample = make_sample(rows, 2, seed);
    sample.y = sample.design() * sample.truth;
    sample.y.head(rows * 2 / 5) += random_vector(rows * 2 / 5, 5, 50, seed);
    for (const Loss& loss : every_loss()) {
      if (!loss.traits().robust) continue;
      const Fit found = fit(sample.x, sample.y, loss);
      BOOST_TEST((found.converged() && found.scale() == 0), loss.label() << " with seed " << seed);
      BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 1e-12);
      BOOST_TEST((found.weights().front() == 0 && found.weights().back() == 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_later_of_aliased_columns_is_absent) {
  for (const Index rows : {80, 5000}) {
    Sample sample = make_sample(rows, 5, 4);
    sample.x.col(2) = (0.1 * sample.x.col(0) - 0.7 * sample.x.col(1)).array() + 1e6;
    sample.x.col(3).setConstant(0.3);
    const MatrixXd kept = sample.x(Eigen::indexing::all, std::array{0, 1, 4});
    for (const Loss& loss : every_loss()) {
      const Fit found = fit(sample.x, sample.y, loss);
      const VectorXd estimates = vector_of(found.estimates());
      BOOST_TEST((found.rank() == 4 && std::isnan(estimates[3]) && std::isnan(estimates[4])),
                 loss.label());
      BOOST_TEST(difference(estimates(std::array{0, 1, 2, 5}),
                            vector_of(fit(kept, sample.y, loss).estimates())) < 1e-8);
      CHECK_CONTAINS(found.warnings().at(0), "`x3` is aliased");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_column_that_is_constant_but_for_rounding_is_aliased) {
  for (const Index rows : {30, 5000}) {
    Sample sample = make_sample(rows, 2, 4);
    const VectorXd shifted = sample.x.col(0).cwiseAbs().cwiseMin(0.6).array() + 0.3;
    sample.x.col(1) = shifted - sample.x.col(0).cwiseAbs().cwiseMin(0.6);
    BOOST_TEST_REQUIRE(sample.x.col(1).minCoeff() < sample.x.col(1).maxCoeff());
    for (const Loss& loss : every_loss()) {
      BOOST_TEST(std::isnan(fit(sample.x, sample.y, loss).estimates()[2]), loss.label() << rows);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_fill_value_weighs_no_more_than_any_outlier_under_bounded_influence) {
  for (const Index rows : {60, 4000}) {
    for (const Loss& loss : every_loss()) {
      if (!loss.traits().robust && !loss.traits().piecewise_linear) continue;
      for (const std::string& solver : solvers_for(loss)) {
        BOOST_TEST_INFO_SCOPE(loss.label() << ", " << solver << ", " << rows << " rows");
        Sample sample = make_sample(rows, 2, 5);
        sample.y[7] = sample.y[31] = 1e12;
        const Fit expected = fit(sample.x, sample.y, loss);
        sample.y[7] = sample.y[31] = 1e30;
        const Fit found = fit(sample.x, sample.y, loss, {.solver = solver});
        BOOST_TEST(found.converged());
        BOOST_TEST(difference(vector_of(found.estimates()), vector_of(expected.estimates())) <
                   1e-6);
        BOOST_TEST(difference(vector_of(found.std_errors()), vector_of(expected.std_errors())) <
                   1e-4);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_level_of_nothing_but_huge_fill_values_is_refused) {
  Sample sample = make_sample(300, 2, 1, Gaussian{});
  sample.x.col(1).setZero();
  sample.x.col(1).segment(40, 20).setOnes();
  sample.y.segment(40, 20).setConstant(1e20);
  for (const char* loss : {"gaussian", "laplace", "huber", "logistic", "tukey"})
    CHECK_REFUSED(fit(sample.x, sample.y, find_loss(loss)), "row 40, column `y`: 1e+20");
}

BOOST_AUTO_TEST_CASE(an_exact_fit_to_a_response_of_huge_range_is_not_refused) {
  for (const double unit : {1.0, 1e30}) {
    const VectorXd x = unit * random_vector(200, -200, 10, 1).array().exp();
    const VectorXd y = 2 * x;
    CHECK_CLOSE(fit(x, y, Gaussian{}).estimates()[1], 2, 1e-12);
  }
}

BOOST_AUTO_TEST_CASE(fill_values_in_a_small_level_neither_pass_for_an_exact_fit_nor_slow_a_search) {
  constexpr Index rows = 600;
  constexpr Index levels = 12;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    MatrixXd x = MatrixXd::Zero(rows, levels);
    for (Index i = 0; i < 7 * levels; ++i) x(i, i / 7) = 1;
    VectorXd y = vector_of(Distribution(Gaussian{}).sample(rows, seed));
    y.head(2).setConstant(seed % 2 == 0 ? 1e10 : 1e20);
    for (const Loss& loss : {Loss(Tukey{}), Loss(StudentT{})}) {
      BOOST_TEST_INFO_SCOPE(loss.label() << ", seed " << seed);
      const Fit found = fit(x, y, loss, {.inference = Inference::none});
      BOOST_TEST((found.converged() && found.scale() > 0.5 && found.scale() < 1.3));
      BOOST_TEST(vector_of(found.estimates()).lpNorm<Eigen::Infinity>() < 3);
      BOOST_TEST(found.passes() < 300);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_fill_value_in_nearly_half_of_the_rows_costs_the_others_no_digits) {
  for (const bool is_scattered : {false, true}) {
    Sample sample = make_sample(600, 2, 2, Gaussian{});
    const auto filled = [&](double fill) {
      const VectorXd draws = random_vector(600, 0, 600, 1);
      for (Index i = 0; i < 600; ++i) {
        if ((is_scattered ? draws[i] : static_cast<double>(i)) < 250) sample.y[i] = fill;
      }
      return vector_of(fit(sample.x, sample.y, Tukey{}).estimates());
    };
    const VectorXd expected = filled(1e4);
    BOOST_TEST((expected - sample.truth).norm() < 0.5);
    BOOST_TEST(difference(filled(1e20), expected) < 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(rounding_in_a_tied_value_does_not_make_the_other_values_wild) {
  for (const auto& [usual, variant] : {std::pair{0.3, 0.1 + 0.2}, {0.0, 0.1 + 0.2 - 0.3}}) {
    MatrixXd x = random_vector(300, 1, 2, 1);
    for (Index i = 0; i < 300; ++i) {
      if (i % 7 > 0) x(i) = i % 7 == 1 ? variant : usual;
    }
    const VectorXd y = 5 * x + random_vector(300, -1, 1, 2);
    for (const Loss& loss : {Loss(Tukey{}), Loss(StudentT{}), Loss(Cauchy{})}) {
      BOOST_TEST(std::abs(fit(x, y, loss).estimates()[1] - 5) < 0.5, loss.label() << usual);
    }
  }
}

// On so few rows the one response can draw the whole fit after it.
BOOST_AUTO_TEST_CASE(a_fill_value_among_few_rows_leaves_huber_a_fixed_point) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Sample sample = make_sample(7, 2, seed);
    sample.y[2] = 1e30;
    const Fit found = fit(sample.x, sample.y, Huber{});
    BOOST_TEST_REQUIRE(found.converged(), "seed " << seed);
    VectorXd u = vector_of(found.residuals()) / found.scale();
    const VectorXd scores = u.cwiseMax(-1.345).cwiseMin(1.345);
    BOOST_TEST((sample.design().transpose() * scores).norm() < 1e-6, "seed " << seed);
    u = u.cwiseAbs();
    std::ranges::sort(u);
    BOOST_TEST(std::abs(u[3] - 0.67449) < 1e-4, "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(bad_input_names_the_cause_and_the_place) {
  const Table table =
      parse_csv("y,x,w,s,z\n1,1,1,1,1\n2,2,-0.5,0,Inf\n4,3,1,1,2\n3,-4,1,1,abc\n", "d.csv");
  CHECK_REFUSED(fit(table, "y ~ x", Gaussian{}, {.weights = "w"}),
                "d.csv, line 3, column `w`: the weight is -0.5");
  CHECK_REFUSED(fit(table, "y ~ x", Huber{}, {.sigma = "s"}), "line 3, column `s`: sigma is 0");
  CHECK_REFUSED(fit(table, "y ~ z", Gaussian{}), "line 5, column `z`: \"abc\" is not a number");
  CHECK_REFUSED(fit(table, "y ~ log(x)", Gaussian{}), "line 5, column `log(x)`");
  CHECK_REFUSED(fit(table, "y ~ q", Gaussian{}), "no column `q`");
  CHECK_REFUSED(fit(table, "y ~ x + w + s + I(x^2)", Laplace{}), "fewer usable rows");
  CHECK_REFUSED(fit(table, "y ~ 0", Gaussian{}), "no coefficients");
  CHECK_REFUSED(fit(table, "y ~ x", Gaussian{}, {.scale = -1}), "the scale is -1");
  CHECK_REFUSED(fit(table, "y ~ x", Gaussian{}, {.covariance = "hc9"}), "no covariance `hc9`");
  CHECK_REFUSED(fit(table, "y ~ x", Huber{}, {.scale_model = "~ x"}), "smooth noise model");
  CHECK_REFUSED(find_loss("quantile(tau=1)"), "tau is 1 but must be above 0 and below 1");
  CHECK_REFUSED(find_loss("student_t(df=-2)"), "Leave df out");
  CHECK_REFUSED(find_loss("huber(c=2)"), "It takes k");
}

// Five of the eight rows lie on one fit, and each round shrinks the scale only a little.
BOOST_AUTO_TEST_CASE(a_scale_that_creeps_to_zero_is_an_exact_fit) {
  const VectorXd x{{1, 1, 1, 0, 0, 0, 0, 0}};
  for (const VectorXd& y :
       {VectorXd{{5, 5, 5, 1, 1, -1, 2, 0}}, VectorXd{{1001, 1, 1, 2, 0, -1, 0, 0}}}) {
    const Fit found = fit(x, y, Huber{});
    BOOST_TEST((found.converged() && found.scale() == 0), found.scale());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
