#include "tests/support.hpp"

#include <algorithm>

namespace mest::test {
namespace {

double unit_bisquare(double u) {
  return 1 - std::pow(std::max(1 - (u * u / (1.54764 * 1.54764)), 0.0), 3);
}

// By bisection, from its definition.
double s_scale_of(const VectorXd& residuals, Index coefficients) {
  double low = 0;
  double high = 1e3;
  for (int i = 0; i < 60; ++i) {
    const double middle = (low + high) / 2;
    const double sum = (residuals / middle).unaryExpr(&unit_bisquare).sum();
    (2 * sum > static_cast<double>(residuals.size() - coefficients) ? low : high) = middle;
  }
  return low;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(redescending_test)

BOOST_AUTO_TEST_CASE(the_line_through_the_rest_is_found_beside_a_far_cluster_of_forty_per_cent) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Index rows = seed < 9 ? 500 : 20'000;
    VectorXd x = vector_of(Distribution(Gaussian{}).sample(rows, seed));
    VectorXd y =
        (1 + 2 * x.array()).matrix() + vector_of(Distribution(Gaussian{}).sample(rows, seed + 100));
    const Index bad = rows * 2 / 5;
    const VectorXd noise = y.head(bad) - 2 * x.head(bad);
    const auto place_cluster = [&, spread_x = x.head(bad).array().eval()](double spread) {
      x.head(bad) = 10 + spread * spread_x;
      y.head(bad) = 21 - 70 + spread * noise.array();
    };
    // A cluster this tight can truly have the smaller S-scale; the search must not miss either one.
    place_cluster(0.1);
    BOOST_TEST(fit(x, y, Tukey{}).scale() <= s_scale_of(y.array() - 1 - 2 * x.array(), 2));
    place_cluster(0.5);
    for (const Loss& loss : {Loss(Tukey{}), Loss(Welsch{})}) {
      const Fit found = fit(x, y, loss);
      BOOST_TEST(found.converged());
      BOOST_TEST(std::abs(found.estimates()[1] - 2) < 4 * found.std_errors()[1]);
      // The error is that of the clean rows, not one that the cluster's leverage has shrunk.
      BOOST_TEST(std::abs(found.std_errors()[1] * std::sqrt(rows - bad) - 1) < 0.25);
      const std::vector<RowWeight> rejected = found.down_weighted();
      BOOST_TEST((std::ssize(rejected) == bad && rejected.back().row == bad - 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(no_nearby_fit_has_a_smaller_s_scale_and_the_m_equations_hold) {
  const Sample sample = make_sample(300, 3, 1);
  const Fit found = fit(sample.x, sample.y, Tukey{});
  // With the S-estimate's own c, the descent stays at the S-estimate.
  const VectorXd s_estimate =
      vector_of(fit(sample.x, sample.y, find_loss("tukey(c=1.54764)")).estimates());
  const auto scale_at = [&](const VectorXd& b) {
    return s_scale_of(sample.y - sample.design() * b, 4);
  };
  BOOST_TEST(scale_at(s_estimate) == found.scale(), boost::test_tools::tolerance(1e-9));
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    BOOST_TEST(scale_at(s_estimate + random_vector(4, -0.1, 0.1, seed)) > found.scale());
  }
  const Eigen::ArrayXd u = vector_of(found.residuals()) / found.scale();
  const VectorXd psi = u * (1 - (u / 4.685061).square()).max(0).square();
  BOOST_TEST((sample.design().transpose() * psi).norm() < 1e-6);
}

BOOST_AUTO_TEST_CASE(a_seed_gives_one_answer) {
  const Sample sample = make_sample(30'000, 4, 2);
  const auto estimates = [&](int threads) {
    return vector_of(fit(sample.x, sample.y, Tukey{}, {.threads = threads, .seed = 9}).estimates());
  };
  BOOST_TEST((estimates(1) == estimates(2)));
}

BOOST_AUTO_TEST_CASE(a_rare_group_is_fitted_though_one_of_its_rows_is_wild) {
  for (const Index rows : {300, 60'000}) {
    for (const bool is_baseline : {false, true}) {
      Sample sample = make_sample(rows, 4, 3, Gaussian{});
      sample.x.rightCols(2).setZero();
      if (is_baseline) {
        sample.x.col(2).head(rows / 2).setOnes();
        sample.x.col(3).tail(rows / 2).setOnes();
        sample.x.block(100, 2, 5, 2).setZero();
      } else {
        sample.x.col(2).segment(100, 5).setOnes();
        sample.x.col(3).segment(200, 5).setOnes();
      }
      sample.truth.tail(2) << 40, -60;
      sample.y = sample.design() * sample.truth + random_vector(rows, -1, 1, 3);
      sample.y[101] = sample.y[203] = 1e5;
      const Fit found = fit(sample.x, sample.y, Tukey{});
      BOOST_TEST(found.converged());
      BOOST_TEST((vector_of(found.estimates()) - sample.truth).cwiseAbs().maxCoeff() < 1,
                 rows << " rows, " << is_baseline);
    }
  }
}

BOOST_AUTO_TEST_CASE(fill_values_in_x_are_rejected_like_any_bad_leverage) {
  for (const Index rows : {80, 6000}) {
    Sample sample = make_sample(rows, 3, 4);
    sample.x.row(5).setConstant(1e4);
    const Fit expected = fit(sample.x, sample.y, Tukey{});
    sample.x.row(5).setConstant(1e30);
    const Fit found = fit(sample.x, sample.y, Tukey{});
    BOOST_TEST(difference(vector_of(found.estimates()), vector_of(expected.estimates())) < 1e-8);
    BOOST_TEST(difference(vector_of(found.std_errors()), vector_of(expected.std_errors())) < 1e-7);
  }
}

BOOST_AUTO_TEST_CASE(the_defaults_keep_95_per_cent_efficiency) {
  for (const Loss& loss : {Loss(Tukey{}), Loss(Welsch{}), Loss(GemanMcClure{})}) {
    BOOST_TEST(std::abs(check(loss).gaussian_efficiency - 0.95) < 2e-4, loss.name());
  }
}

BOOST_AUTO_TEST_CASE(a_typed_loss_is_scaled_like_huber_if_convex_and_like_tukey_if_not) {
  const Sample sample = make_sample(200, 2, 5);
  const auto estimates = [&](const Loss& loss) {
    return vector_of(fit(sample.x, sample.y, loss).estimates());
  };
  const auto typed = [](const char* formula) {
    return typed_loss({.formula = formula, .robust = true});
  };
  BOOST_TEST(difference(estimates(typed("min(abs(u), 1.345) * (2 * abs(u) - min(abs(u), 1.345))")),
                        estimates(Huber{})) < 1e-9);
  BOOST_TEST(difference(estimates(typed("1 - max(1 - (u / 4.685061)^2, 0)^3")),
                        estimates(Tukey{})) < 1e-9);
}

// The scale is near 0.85, so each of the seven costs under 0.11 of a rejected row: less than one in
// all.
BOOST_AUTO_TEST_CASE(a_rare_level_follows_its_bare_majority) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Sample sample = make_sample(400, 3, seed, Gaussian{});
    sample.x.col(2).setZero();
    sample.x.col(2).head(13).setOnes();
    sample.y = sample.design() * sample.truth + random_vector(400, -1, 1, seed);
    sample.y.head(13) =
        (sample.design() * sample.truth).head(13) + random_vector(13, -0.25, 0.25, seed);
    sample.y.head(6).array() -= 20;
    sample.y.tail(70).array() -= 20;
    const Fit found = fit(sample.x, sample.y, Tukey{});
    BOOST_TEST(std::abs(found.estimates()[3] - sample.truth[3]) < 2, "seed " << seed);
  }
}

// Such values set the coordinates, and leave the clean rows too little spread for floats.
BOOST_AUTO_TEST_CASE(fill_values_in_many_columns_hide_no_slope) {
  constexpr Index rows = 1500;
  constexpr Index columns = 20;
  constexpr Index filled = 240;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Sample sample = make_sample(rows, columns, seed, Gaussian{});
    const Fit clean =
        fit(sample.x.bottomRows(rows - filled), sample.y.tail(rows - filled), Gaussian{});
    for (Index i = 0; i < filled; ++i) sample.x(i, i % columns) = 99999;
    const Fit found = fit(sample.x, sample.y, Tukey{});
    BOOST_TEST((found.converged() && found.iterations() < 100), "seed " << seed);
    for (Index j = 0; j <= columns; ++j) {
      // The two differ by a quarter of a standard error or so, for Tukey's 95% efficiency.
      BOOST_TEST(std::abs(found.estimates()[j] - clean.estimates()[j]) < 2 * clean.std_errors()[j],
                 "seed " << seed << ", " << j);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_far_row_that_follows_the_model_stalls_no_fit) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Sample sample = make_sample(400, 2, seed);
    sample.y[5] += (1e9 - sample.x(5, 1)) * sample.truth[2];
    sample.x(5, 1) = 1e9;
    for (const Loss& loss : {Loss(StudentT{}), Loss(Cauchy{})}) {
      BOOST_TEST(fit(sample.x, sample.y, loss).converged(), loss.label() << ", seed " << seed);
    }
  }
}

// No subset of so many rows is clean, and five far columns are few among the rest.
BOOST_AUTO_TEST_CASE(bad_leverage_in_a_few_of_many_columns_is_resisted,
                     *boost::unit_test::label("monte_carlo")) {
  constexpr Index rows = 1500;
  constexpr Index columns = 120;
  const Distribution normal(Gaussian{});
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    MatrixXd x = vector_of(normal.sample(rows * columns, seed)).reshaped(rows, columns);
    const VectorXd y = x.rowwise().sum() + vector_of(normal.sample(rows, seed + 99));
    x.topLeftCorner(rows / 5, 5).array() += 8;
    const VectorXd slopes = vector_of(fit(x, y, Tukey{}).estimates()).tail(columns);
    BOOST_TEST(difference(slopes, VectorXd::Ones(columns)) < 0.2, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
