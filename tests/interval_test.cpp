#include "tests/support.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace mest::test {

BOOST_AUTO_TEST_SUITE(interval_test)

BOOST_AUTO_TEST_CASE(default_intervals_cover, *boost::unit_test::label("monte_carlo")) {
  // With 150 draws a true 95% falls below 87% about once in 10,000; benchmarks/ has the full study.
  constexpr int draws = 150;
  for (const char* text :
       {"gaussian", "laplace", "quantile(tau=0.8)", "student_t(df=4)", "skew_normal(alpha=3)",
        "generalized_normal(beta=1.1)", "contaminated_normal(eps=0.1, k=4)", "huber"}) {
    const Loss truth = find_loss(text);
    const Loss loss = truth.traits().piecewise_linear ? truth : find_loss(truth.name());
    std::map<std::string, int> hits;
    for (int draw = 0; draw < draws; ++draw) {
      const Sample sample =
          make_sample(200, 3, draw, truth.traits().robust ? Loss(StudentT{}) : truth);
      const Fit found = fit(sample.x, sample.y, loss);
      const auto count = [&](const Estimate& estimate, double value) {
        hits[estimate.name] += estimate.lower <= value && value <= estimate.upper ? 1 : 0;
      };
      for (Index j = 0; j < 4; ++j) count(found.coefficients()[j], sample.truth[j]);
      for (std::size_t j = 0; j < found.shapes().size(); ++j)
        count(found.shapes()[j], truth.values()[j]);
    }
    for (const auto& [name, count] : hits)
      BOOST_TEST(count >= 0.87 * draws, text << ", " << name << ": " << count);
  }
}

BOOST_AUTO_TEST_CASE(a_profile_interval_ends_where_the_likelihood_has_dropped_enough) {
  const Sample sample = make_sample(150, 2, 1, find_loss("skew_normal(alpha=3)"));
  const Fit best = fit(sample.x, sample.y, SkewNormal{});
  const double critical = quantile(boost::math::students_t(147), 0.975);
  const auto check_end = [&](const Fit& pinned) {
    BOOST_TEST(std::abs(std::sqrt(2 * (best.log_likelihood() - pinned.log_likelihood())) -
                        critical) < 0.01);
  };
  for (const double alpha : {best.shape("alpha").lower, best.shape("alpha").upper}) {
    check_end(fit(sample.x, sample.y, Loss(SkewNormal{}).with("alpha", alpha)));
  }
  for (const double intercept : {best.coefficients()[0].lower, best.coefficients()[0].upper}) {
    const VectorXd y = sample.y.array() - intercept;
    check_end(fit(sample.x, y, SkewNormal{}, {.intercept = false}));
  }
}

BOOST_AUTO_TEST_CASE(every_slope_interval_ends_on_the_contour_of_the_likelihood) {
  for (const char* name : {"student_t", "cauchy", "logistic", "gumbel"}) {
    const Loss loss = find_loss(name);
    for (const Index rows : {60, 200, 450}) {
      const Sample sample = make_sample(rows, 2, rows, loss);
      const Fit best = fit(sample.x, sample.y, loss);
      const double critical =
          quantile(boost::math::students_t(static_cast<double>(rows - 3)), 0.975);
      for (const double slope : {best.coefficients()[2].lower, best.coefficients()[2].upper}) {
        const VectorXd y = sample.y - slope * sample.x.col(1);
        const double drop =
            best.log_likelihood() - fit(sample.x.leftCols(1), y, loss).log_likelihood();
        BOOST_TEST(std::abs(std::sqrt(2 * drop) - critical) < 0.005, name << ", " << rows);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(less_inference_changes_nothing_that_remains) {
  const Sample sample = make_sample(150, 2, 1, find_loss("skew_normal(alpha=3)"));
  const auto with = [&](Inference inference) {
    return fit(sample.x, sample.y, SkewNormal{}, {.inference = inference});
  };
  const Estimate full = with(Inference::full).coefficients()[0];
  BOOST_TEST(with(Inference::coefficients).coefficients()[0].lower == full.lower);
  BOOST_TEST(std::isnan(with(Inference::coefficients).shape("alpha").lower));
  BOOST_TEST(with(Inference::none).estimates()[0] == full.estimate);
  BOOST_TEST(std::isnan(with(Inference::none).std_errors()[0]));
}

BOOST_AUTO_TEST_CASE(under_the_true_model_every_covariance_agrees) {
  const VectorXd labels = VectorXd::LinSpaced(3000, 0, 999).array().floor();
  for (const char* name : {"gaussian", "laplace", "student_t", "gumbel", "huber"}) {
    const Loss loss = find_loss(name);
    Sample sample = make_sample(3000, 2, 2, loss.traits().robust ? Loss(StudentT{}) : loss);
    const double expected = fit(sample.x, sample.y, loss).std_errors()[2];
    for (const Options& options :
         {Options{.covariance = "model"}, Options{.covariance = "hc3"}, Options{.cluster = labels},
          Options{.covariance = "bootstrap", .replications = 200}}) {
      // 200 replicates know a standard error to 5%, and a density estimate knows it to about 10%.
      const double ratio = fit(sample.x, sample.y, loss, options).std_errors()[2] / expected;
      BOOST_TEST(std::abs(ratio - 1) < 0.25, name << ", " << options.covariance << ": " << ratio);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_bootstrap_depends_on_the_seed_and_not_on_the_threads) {
  const Sample sample = make_sample(120, 2, 3);
  const auto lower = [&](int threads, std::uint64_t seed) {
    const Options options{
        .covariance = "bootstrap", .replications = 60, .threads = threads, .seed = seed};
    return fit(sample.x, sample.y, StudentT{}, options).shape("df").lower;
  };
  BOOST_TEST(lower(1, 5) == lower(2, 5));
  BOOST_TEST(lower(1, 5) != lower(1, 6));
}

// A quarter of these fits end with a hard edge. Taken as regular, they cover about 70% in all.
BOOST_AUTO_TEST_CASE(intervals_cover_where_a_shape_often_runs_to_a_hard_edge,
                     *boost::unit_test::label("monte_carlo")) {
  constexpr int draws = 300;
  int hits = 0;
  for (int draw = 0; draw < draws; ++draw) {
    const Sample sample = make_sample(30, 1, draw, Gaussian{});
    const Estimate slope = fit(sample.x, sample.y, GeneralizedNormal{}).coefficients()[1];
    hits += slope.lower <= sample.truth[1] && sample.truth[1] <= slope.upper ? 1 : 0;
    BOOST_TEST(slope.std_error > (slope.upper - slope.lower) / 20);
  }
  BOOST_TEST(hits >= 0.87 * draws);
}

// Least squares gives the size that they should have, within a small factor.
BOOST_AUTO_TEST_CASE(a_cusp_or_a_row_with_its_own_coefficient_gives_no_wild_standard_error) {
  for (const Index rows : {60, 1000}) {
    Sample sample = make_sample(rows, 2, 1, Gaussian{});
    if (rows == 60) sample.x.col(1) = VectorXd::Unit(rows, 3);
    const Fit plain = fit(sample.x, sample.y, Gaussian{});
    for (const Loss& loss :
         {typed_loss({.formula = "sqrt(abs(u))"}), find_loss("generalized_normal(beta=1.6)"),
          find_loss("generalized_normal(beta=3)")}) {
      const double ratio = fit(sample.x, sample.y, loss).std_errors()[2] / plain.std_errors()[2];
      BOOST_TEST((ratio > 0.25 && ratio < 5), loss.label() << ", " << rows << ": " << ratio);
    }
  }
}

// Under a hard edge, the likelihood with a coefficient held may be best at the other end of the
// shape.
BOOST_AUTO_TEST_CASE(no_shape_fits_well_beyond_a_hard_edges_interval,
                     *boost::unit_test::label("monte_carlo")) {
  int edges = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Sample sample = make_sample(25, 2, seed, Gaussian{});
    const Fit found = fit(sample.x, sample.y, GeneralizedNormal{});
    if (!found.shape("beta").at_bound || found.shape("beta").estimate < 2) continue;
    ++edges;
    for (const std::string& warning : found.warnings())
      BOOST_TEST(!warning.contains("no standard errors"));
    const Estimate intercept = found.coefficients()[0];
    for (const double end : {intercept.lower, intercept.upper}) {
      const VectorXd held = sample.y.array() - end;
      for (const double beta : {1.0, 2.0, 6.0}) {
        const Fit other = fit(sample.x, held, Loss(GeneralizedNormal{}).with("beta", beta),
                              {.inference = Inference::none, .intercept = false});
        // The contour is at 2.074^2 + 6, and is found to about 1%.
        BOOST_TEST(2 * (other.objective() - found.objective()) > 10,
                   "seed " << seed << ", beta " << beta);
      }
    }
  }
  BOOST_TEST(edges > 2);
}

// With so few rows for each coefficient, a mixture's profile often finds a way to the spike.
BOOST_AUTO_TEST_CASE(a_spike_does_not_stretch_a_profile, *boost::unit_test::label("monte_carlo")) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Sample sample = make_sample(150, 12, seed, Gaussian{});
    const Fit found = fit(sample.x, sample.y, ContaminatedNormal{});
    const Fit plain = fit(sample.x, sample.y, Gaussian{});
    for (Index j = 0; j < 13; ++j) {
      const auto width = [&](const Fit& of) {
        return of.coefficients()[j].upper - of.coefficients()[j].lower;
      };
      BOOST_TEST(width(found) < 1.6 * width(plain), "seed " << seed << ", coefficient " << j);
    }
  }
}

// Between hard edges, the likelihood of a slope is the range of its residuals to the power -n.
BOOST_AUTO_TEST_CASE(a_hard_edges_interval_holds_every_slope_that_the_limit_fits_well) {
  int edges = 0;
  for (const Index rows : {100, 600}) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const VectorXd x = make_sample(rows, 2, seed).x.col(1);
      const VectorXd y = x + random_vector(rows, -1, 1, 100 + seed);
      const Fit found = fit(x, y, GeneralizedNormal{});
      if (!found.shape("beta").at_bound) continue;
      ++edges;
      const auto log_range = [&](double slope) {
        const VectorXd residuals = y - slope * x;
        return std::log(residuals.maxCoeff() - residuals.minCoeff());
      };
      const auto n = static_cast<double>(rows);
      const double critical = quantile(boost::math::students_t(n - 2), 0.975);
      const double contour = (critical * critical) + (rows <= 500 ? 5 : 2);
      const Estimate slope = found.coefficients()[1];
      for (const double end : {slope.lower, slope.upper}) {
        BOOST_TEST(2 * n * (log_range(end) - log_range(slope.estimate)) > 0.98 * contour,
                   rows << " rows, seed " << seed);
      }
    }
  }
  BOOST_TEST(edges > 12);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
