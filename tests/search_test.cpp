// Likelihoods on which a plain descent from the usual start goes wrong.
#include "tests/support.hpp"

#include <Eigen/Cholesky>

namespace mest::test {

BOOST_AUTO_TEST_SUITE(search_test)

// At the optimum the scores 1 - exp(-u) are orthogonal to the design.
BOOST_AUTO_TEST_CASE(light_tails_meet_a_known_scale_that_is_far_too_small) {
  const Sample sample = make_sample(120, 2, 1);
  for (const double scale : {0.05, 0.01, 1e-3, 1e-5}) {
    for (const char* solver : {"newton", "irls", "ceres"}) {
      const Fit found = fit(sample.x, sample.y, Gumbel{}, {.scale = scale, .solver = solver});
      BOOST_TEST_REQUIRE(found.converged(), solver << ", " << scale);
      const VectorXd scores = 1 - (-vector_of(found.residuals()) / scale).array().exp();
      BOOST_TEST((sample.design().transpose() * scores).norm() < 1e-3, solver << ", " << scale);
    }
  }
}

// The wide part then holds that one row, and the rest are fitted by least squares.
BOOST_AUTO_TEST_CASE(a_shape_follows_an_outlier_past_its_usual_cap) {
  Sample sample = make_sample(100, 1, 2, Gaussian{});
  const Fit clean = fit(sample.x.topRows(99), sample.y.head(99), Gaussian{});
  for (const double outlier : {1e7, -1e12, 1e30}) {
    sample.y[99] = outlier;
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{});
    BOOST_TEST_REQUIRE((found.converged() && !found.shape("k").at_bound));
    BOOST_TEST(difference(vector_of(found.estimates()), vector_of(clean.estimates())) < 1e-5);
    BOOST_TEST(found.scale() == clean.scale(), boost::test_tools::tolerance(1e-5));
  }
}

// The first is found by a pilot on a sample, and the second has a scale for each level.
BOOST_AUTO_TEST_CASE(fill_values_in_y_go_to_the_wide_part_on_many_rows_and_with_a_scale_model,
                     *boost::unit_test::label("monte_carlo")) {
  for (const Index rows : {20'000, 1500}) {
    Sample sample = make_sample(rows, 2, 4, Gaussian{});
    for (Index i = 0; i < rows; i += 100) sample.y[i] = 1e25;
    std::vector<double> levels(rows);
    for (int i = 0; double& level : levels) level = i++ % 7;
    Table table = sample.table();
    table.add("g", levels);
    const Options options{.scale_model = rows < 2000 ? "~ factor(g)" : "",
                          .inference = Inference::none};
    const Fit found = fit(table, "y ~ x1 + x2 + factor(g)", ContaminatedNormal{}, options);
    BOOST_TEST_REQUIRE(found.converged(), rows);
    BOOST_TEST((vector_of(found.estimates()).head(3) - sample.truth).norm() < 0.5, rows);
    BOOST_TEST(found.passes() < 3000, rows);
  }
}

BOOST_AUTO_TEST_CASE(a_spike_is_never_the_answer) {
  Sample sample = make_sample(80, 1, 3);
  sample.y.head(55) = (sample.design() * sample.truth).head(55);
  CHECK_CONTAINS(fit(sample.x, sample.y, ContaminatedNormal{}).stop_reason(), "collapses");
  const Table lone = parse_csv("g,y\na,1\na,2.5\na,4\nb,3\nb,7\nb,4\nb,6\nc,5\n");
  CHECK_CONTAINS(fit(lone, "y ~ g", Gaussian{}, {.scale_model = "~ g"}).stop_reason(), "collapses");
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Sample four = make_sample(4, 1, seed);
    const Fit found = fit(four.x, four.y, Cauchy{});
    BOOST_TEST((!found.converged() || found.scale() > 1e-5), "seed " << seed);
  }
}

// Two clumps can be read as a skew either way, and a mirrored response must give the mirrored fit.
BOOST_AUTO_TEST_CASE(both_directions_of_skew_are_tried) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Sample sample = make_sample(60, 1, seed, Gaussian{});
    sample.y.head(30).array() += 4;
    const Fit found = fit(sample.x, sample.y, SkewNormal{});
    const Fit mirrored = fit(sample.x, VectorXd(-sample.y), SkewNormal{});
    BOOST_TEST(std::abs(found.log_likelihood() - mirrored.log_likelihood()) < 1e-3,
               "seed " << seed);
  }
}

// The likelihood at a guess that ignores the clump bounds the best maximum from below.
BOOST_AUTO_TEST_CASE(a_clump_hides_no_better_maximum_on_many_rows) {
  constexpr Index rows = 1000;
  const Distribution long_tails(find_loss("student_t(df=0.8)"));
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Sample sample = make_sample(rows, 2, seed, Gaussian{});
    const Index clump = seed % 2 == 0 ? 300 : 70;
    sample.y.head(clump).array() += seed % 2 == 0 ? 18 : -25;
    if (seed % 2 == 1) sample.x.col(1).head(clump).array() += 8;
    double bound = 0;
    for (const double residual : VectorXd(sample.y - sample.design() * sample.truth)) {
      bound += long_tails.log_density(residual);
    }
    BOOST_TEST(fit(sample.x, sample.y, StudentT{}).log_likelihood() > bound, "seed " << seed);
  }
}

// Each group's median row lies exactly on the fit, where the curvature is infinite.
BOOST_AUTO_TEST_CASE(a_residual_of_exactly_zero_leaves_the_likelihood_finite) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Table table;
    table.add("y", Distribution(Gaussian{}).sample(50, seed));
    std::vector<double> groups(50);
    for (int i = 0; double& group : groups) group = i++ % 10;
    table.add("g", groups);
    const Fit found =
        fit(table, "y ~ factor(g)", GeneralizedNormal{}, {.inference = Inference::none});
    BOOST_TEST((found.converged() && std::isfinite(found.log_likelihood())), "seed " << seed);
  }
}

// Only one group touches the edge, and the likelihood is flat in the other groups' levels.
BOOST_AUTO_TEST_CASE(flat_directions_beside_a_hard_edge_do_not_fail_the_test_of_convergence,
                     *boost::unit_test::label("monte_carlo")) {
  MatrixXd x = MatrixXd::Zero(50, 10);
  for (Index i = 0; i < 50; ++i) x(i, i % 10) = 1;
  const Loss loss = Loss(GeneralizedNormal{});
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const VectorXd y = random_vector(50, -1, 1, seed);
    BOOST_TEST(fit(x.rightCols(9), y, loss, {.inference = Inference::none}).converged(),
               "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(a_density_with_bounded_support_is_fitted_with_standard_errors) {
  for (const char* formula : {"u - 3*log(u)", "-u - 3*log(-u)", "-3*log(1 - u^2)",
                              "ifelse(abs(u) < 1, -3*log(1 - u^2), 1/0)"}) {
    const Loss loss = typed_loss({.formula = formula});
    const Sample sample = make_sample(600, 2, 1, loss);
    const Fit found = fit(sample.x, sample.y, loss);
    BOOST_TEST_REQUIRE(found.converged(), formula << ": " << found.stop_reason());
    BOOST_TEST(found.covariance_kind() == "observed information", formula);
    for (Index j = 0; j < 3; ++j) {
      BOOST_TEST(std::abs(found.estimates()[j] - sample.truth[j]) < 4 * found.std_errors()[j],
                 formula);
    }
  }
}

// Long tails give the skew normal a maximum on each side of its inflection at 0.
BOOST_AUTO_TEST_CASE(no_fixed_skew_beats_the_estimated_one,
                     *boost::unit_test::label("monte_carlo")) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Index rows = seed % 3 == 0 ? 1500 : 17'000;
    const Sample sample = seed % 2 == 0 ? make_sample(rows, 3 + (9 * (seed % 4)), seed)
                                        : make_sample(rows, 3, seed, Gaussian{});
    const Options options{.inference = Inference::none};
    const Fit found = fit(sample.x, sample.y, SkewNormal{}, options);
    BOOST_TEST(found.converged());
    for (const double alpha : {-0.8, -0.3, 0.3, 0.8}) {
      const Fit held = fit(sample.x, sample.y, Loss(SkewNormal{}).with("alpha", alpha), options);
      BOOST_TEST(found.objective() <= held.objective(), "seed " << seed << ", alpha " << alpha);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_hard_edge_gives_errors_to_many_coefficients,
                     *boost::unit_test::label("monte_carlo")) {
  Sample sample = make_sample(600, 30, 1, Gaussian{});
  sample.x.col(20) = VectorXd::Unit(600, 5) + VectorXd::Unit(600, 9);
  sample.y = sample.design() * sample.truth + random_vector(600, -1, 1, 2);
  const Fit found = fit(sample.x, sample.y, GeneralizedNormal{});
  BOOST_TEST_REQUIRE(found.shape("beta").at_bound);
  // Two rows cannot place their coefficient better than the noise allows, however hard its edge.
  BOOST_TEST(found.std_errors()[21] > 0.2);
  int covered = 0;
  for (Index j = 0; const Estimate& row : found.coefficients()) {
    covered += static_cast<int>(row.lower < sample.truth[j] && sample.truth[j] < row.upper);
    ++j;
  }
  BOOST_TEST(covered >= 27);  // Of 31: at 95%, fewer has a chance of 2%.
}

BOOST_AUTO_TEST_CASE(far_rows_outside_the_pilots_sample_choose_the_skew,
                     *boost::unit_test::label("monte_carlo")) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Sample sample = make_sample(20'000, 1, seed, Gaussian{});
    sample.y.segment(777, 6) += random_vector(6, -60, 60, seed);
    const Options options{.inference = Inference::none};
    const double found = fit(sample.x, sample.y, SkewNormal{}, options).objective();
    for (const double alpha : {-0.7, 0.7}) {
      BOOST_TEST(
          found <=
              fit(sample.x, sample.y, Loss(SkewNormal{}).with("alpha", alpha), options).objective(),
          "seed " << seed);
    }
  }
}

// The narrow part can take the larger clump, and the wide part the other.
BOOST_AUTO_TEST_CASE(one_of_two_nearly_equal_clumps_is_found) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Index rows = seed % 2 == 0 ? 400 : 4000;
    Sample sample = make_sample(rows, 2, seed, Gaussian{});
    sample.y.head(rows * 9 / 20).array() += 11;
    const Distribution guess(find_loss("contaminated_normal(eps=0.5, k=11)"));
    double bound = 0;
    for (const double residual : VectorXd(sample.y - sample.design() * sample.truth)) {
      bound += guess.log_density(residual);
    }
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{}, {.inference = Inference::none});
    BOOST_TEST(found.log_likelihood() > bound, "seed " << seed);
  }
}

// Noise with lighter tails than the normal's leaves the normal limit as the best that these can do.
BOOST_AUTO_TEST_CASE(a_limit_is_reached_without_creeping_along_its_plateau) {
  for (const Index rows : {300, 3000}) {
    Sample sample = make_sample(rows, 3, 1, Gaussian{});
    sample.y += random_vector(rows, -3, 3, 2);
    const Fit normal = fit(sample.x, sample.y, Gaussian{});
    for (const Loss& loss : {Loss(StudentT{}), Loss(ContaminatedNormal{})}) {
      const Fit found = fit(sample.x, sample.y, loss, {.inference = Inference::none});
      BOOST_TEST_REQUIRE(found.converged());
      BOOST_TEST(std::ranges::all_of(found.shapes(), &Estimate::at_bound));
      // At its cap a shape is 1e-5 from its limit.
      BOOST_TEST(std::abs(found.objective() - normal.objective()) <
                 1e-5 * static_cast<double>(rows));
      BOOST_TEST(found.passes() < 200);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_hard_edge_is_reached_in_few_passes) {
  Sample sample = make_sample(2000, 3, 1);
  sample.y = sample.design() * sample.truth + random_vector(2000, -1, 1, 2);
  const Fit found = fit(sample.x, sample.y, GeneralizedNormal{}, {.inference = Inference::none});
  BOOST_TEST((found.converged() && found.shape("beta").at_bound));
  // Between hard edges, the scale is the largest residual.
  CHECK_CLOSE(found.scale(), vector_of(found.residuals()).lpNorm<Eigen::Infinity>(), 1e-3);
  BOOST_TEST(found.passes() < 120);
}

// Under normal noise no honest error is far below that of least squares.
BOOST_AUTO_TEST_CASE(a_narrow_part_does_not_settle_on_rows_that_line_up_by_chance,
                     *boost::unit_test::label("monte_carlo")) {
  const Options options{.inference = Inference::coefficients};
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Sample sample = make_sample(600, 30, seed, Gaussian{});
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{}, options);
    BOOST_TEST_REQUIRE(found.converged());
    BOOST_TEST(found.std_errors()[2] > fit(sample.x, sample.y, Gaussian{}).std_errors()[2] / 5,
               "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(a_precise_minority_that_is_no_chance_is_kept) {
  Sample sample = make_sample(300, 3, 1, Gaussian{});
  sample.y.head(45) = (sample.design() * sample.truth).head(45) + random_vector(45, -0.01, 0.01, 1);
  const Fit found = fit(sample.x, sample.y, ContaminatedNormal{}, {.inference = Inference::none});
  BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 0.01);
}

// The best fit goes through the one far row, so the Hessian's entries span 18 orders of magnitude.
BOOST_AUTO_TEST_CASE(a_fit_through_a_wild_row_has_the_errors_of_its_observed_information) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Sample sample = make_sample(300, 3, seed);
    sample.y -= sample.truth[2] * sample.x.col(1);
    sample.x(7, 1) = 1e9;
    const Fit found = fit(sample.x, sample.y, find_loss("student_t(df=4)"));
    BOOST_TEST_REQUIRE(found.converged());
    const VectorXd u = vector_of(found.residuals()) / found.scale();
    const auto spread = 4 + u.array().square();
    const VectorXd psi = 5 * u.array() / spread;
    const VectorXd curvatures = 5 * (8 - spread) / spread.square();
    MatrixXd rates(300, 5);  // Of -u, in the coefficients and the log scale.
    rates << sample.design() / found.scale(), u;
    MatrixXd hessian = rates.transpose() * curvatures.asDiagonal() * rates;
    hessian.col(4) += rates.transpose() * psi;
    hessian.row(4) = hessian.col(4).eval();
    const VectorXd expected = hessian.llt().solve(MatrixXd::Identity(5, 5)).diagonal().cwiseSqrt();
    for (Index j = 0; j < 4; ++j) CHECK_CLOSE(found.std_errors()[j], expected[j], 1e-6);
  }
}

// With all its rows in the wide part, a level would settle on their mean.
BOOST_AUTO_TEST_CASE(a_rare_level_takes_the_larger_of_its_clumps) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Sample sample = make_sample(2000, 3, seed, Gaussian{});
    sample.x.col(2).setZero();
    sample.x.col(2).segment(900, 13).setOnes();
    sample.y = sample.x.col(0) - 40 * sample.x.col(2) +
               vector_of(Distribution(Gaussian{}).sample(2000, seed));
    sample.y.segment(908, 200).array() += 25;
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{}, {.inference = Inference::none});
    // Eight rows of unit noise place it within 0.35.
    BOOST_TEST(std::abs(found.estimates()[3] + 40) < 1.5, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
