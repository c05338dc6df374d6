#include "tests/support.hpp"

#include <Eigen/LU>

namespace mest::test {
namespace {

constexpr auto decay_formula = "y ~ a * exp(-b * x1) + c";

Sample make_decay(Index rows, std::uint64_t seed) {
  Sample sample{random_vector(rows, 0, 6, seed), {}, VectorXd{{5, 0.7, 1}}};
  const VectorXd noise = vector_of(Distribution(StudentT{}).sample(rows, seed));
  sample.y = 5 * (-0.7 * sample.x.array()).exp() + 1 + 0.1 * noise.array();
  return sample;
}

MatrixXd decay_jacobian(const VectorXd& x, std::span<const double> b) {
  MatrixXd jacobian = MatrixXd::Ones(x.size(), 3);
  jacobian.col(0) = (-b[1] * x).array().exp();
  jacobian.col(1) = -b[0] * x.cwiseProduct(jacobian.col(0));
  return jacobian;
}

Options from(const char* start, const std::string& solver = "auto") {
  return {.start = parse_start(start), .solver = solver};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(curve_test)

BOOST_AUTO_TEST_CASE(a_linear_model_written_as_a_curve_gives_the_same_fit) {
  const Sample sample = make_sample(600, 2, 1);
  const VectorXd weights = random_vector(600, 0.2, 3, 1);
  for (const Loss& loss : every_loss()) {
    for (const bool scale_model : {false, true}) {
      if (scale_model && (loss.traits().robust || loss.traits().piecewise_linear)) continue;
      BOOST_TEST_INFO_SCOPE(loss.label() << ", " << scale_model);
      Options options{.weights = weights, .scale_model = scale_model ? "~ x2" : ""};
      const Fit expected = fit(sample.table(), "y ~ x1 + x2", loss, options);
      options.start = parse_start("a=0, b=0, c=1");
      const Fit found = fit(sample.table(), "y ~ a + b * x1 + c * x2", loss, options);
      BOOST_TEST(found.converged(), found.stop_reason());
      BOOST_TEST(difference(vector_of(found.estimates()), vector_of(expected.estimates())) < 1e-8);
      BOOST_TEST(difference(vector_of(found.std_errors()), vector_of(expected.std_errors())) <
                 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_loss_and_solver_fits_a_curve_alike) {
  for (const Index rows : {120, 5000}) {
    const Sample sample = make_decay(rows, 2);
    for (const Loss& loss : every_loss()) {
      const Fit expected = fit(sample.table(), decay_formula, loss, from("a=1, b=2, c=0"));
      BOOST_TEST(std::abs(expected.estimates()[1] - 0.7) < 0.1, loss.label());
      for (const std::string& solver : solvers_for(loss, true)) {
        BOOST_TEST_INFO_SCOPE(loss.label() << ", " << solver << ", " << rows << " rows");
        const Fit found = fit(sample.table(), decay_formula, loss, from("a=0, b=0.1, c=0", solver));
        BOOST_TEST(found.converged(), found.stop_reason());
        BOOST_TEST(found.objective() == expected.objective(), boost::test_tools::tolerance(1e-8));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(least_squares_meets_its_normal_equations_and_has_the_errors_of_nls) {
  const Sample sample = make_decay(90, 3);
  const auto decay = [](auto x, auto b) { return b[0] * exp(-b[1] * x[0]) + b[2]; };
  const Fit found = fit(sample.x, sample.y, decay, Gaussian{}, from("a=1, b=2, c=0"));
  const MatrixXd jacobian = decay_jacobian(sample.x, found.estimates());
  const VectorXd residuals = sample.y - vector_of(found.predict(sample.x));
  const MatrixXd covariance =
      (jacobian.transpose() * jacobian).inverse() * residuals.squaredNorm() / 87;
  BOOST_TEST((jacobian.transpose() * residuals).norm() < 1e-8);
  BOOST_TEST(difference(vector_of(found.residuals()), residuals) < 1e-12);
  BOOST_TEST(difference(vector_of(found.std_errors()), covariance.diagonal().cwiseSqrt()) < 1e-9);
  BOOST_TEST(found.coefficient("b").estimate == found.estimates()[1]);
}

BOOST_AUTO_TEST_CASE(a_laplace_curve_passes_exactly_through_as_many_rows_as_it_has_parameters) {
  const Sample sample = make_decay(41, 4);
  const Fit found = fit(sample.table(), decay_formula, Laplace{}, from("a=1, b=2, c=0"));
  BOOST_TEST(
      (found.converged() && (vector_of(found.residuals()).array().abs() < 1e-13).count() == 3));
}

BOOST_AUTO_TEST_CASE(a_laplace_curve_whose_optimum_is_no_vertex_is_found_too) {
  // |b^2 + 1| + |0.5 b - 9| + 1 is least at b = 1/4, where no residual is 0.
  const Table table = parse_csv("y,s,l\n-1,1,0\n9,0,0.5\n1,0,0\n");
  const Fit found = fit(table, "y ~ s * b^2 + l * b", Laplace{}, from("b=3"));
  BOOST_TEST((found.converged() && std::abs(found.estimates()[0] - 0.25) < 1e-8));
}

BOOST_AUTO_TEST_CASE(tukey_ignores_outliers_that_capture_least_squares) {
  Sample sample = make_decay(100, 5);
  sample.x.topRows(30) = random_vector(30, 8, 9, 5);
  sample.y.head(30) = random_vector(30, 40, 41, 6);
  const auto fitted = [&](const Loss& loss) {
    return fit(sample.table(), decay_formula, loss, from("a=3, b=1, c=0"));
  };
  BOOST_TEST(difference(vector_of(fitted(Gaussian{}).estimates()), sample.truth) > 0.5);
  const Fit found = fitted(Tukey{});
  BOOST_TEST((found.converged() && found.down_weighted().size() >= 30));
  BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 0.03);
}

BOOST_AUTO_TEST_CASE(awkward_curves_end_well_under_every_loss) {
  Sample sample = make_decay(60, 6);
  sample.x(0, 0) = 0;
  const VectorXd noise = random_vector(60, -0.1, 0.1, 6).array().cube() * 100;
  const VectorXd curve = 2 * (sample.x.array() + 0.05).log();
  for (const Loss& loss : every_loss()) {
    BOOST_TEST_INFO_SCOPE(loss.label());
    sample.y =
        curve;  // Exact, and from this start a full step makes the logarithm's argument negative.
    const Fit exact = fit(sample.table(), "y ~ a * log(x1 + b)", loss, from("a=1, b=5"));
    BOOST_TEST(
        (exact.converged() && exact.scale() == 0 && std::abs(exact.estimates()[1] - 0.05) < 1e-12));
    sample.y = 3 * sample.x.array().pow(0.6) + noise.array();
    const Fit plain = fit(sample.table(), "y ~ a * x1^b", loss, from("a=0, b=1"));
    const Fit redundant = fit(sample.table(), "y ~ a * c * x1^b", loss, from("a=1, b=1, c=2"));
    BOOST_TEST((plain.converged() && redundant.converged() && redundant.rank() == 2));
    BOOST_TEST(redundant.objective() == plain.objective(), boost::test_tools::tolerance(1e-7));
    CHECK_CONTAINS(redundant.warnings().at(0), "`c` is redundant");
  }
}

BOOST_AUTO_TEST_CASE(a_mistake_in_a_curve_is_named) {
  const Table table = make_decay(20, 7).table();
  CHECK_REFUSED(fit(table, "y ~ a * q", Gaussian{}, from("a=1")),
                "`q` is neither a column nor a parameter");
  CHECK_REFUSED(fit(table, "y ~ a * x1", Gaussian{}, from("a=1, b=1")), "`b` has a start");
  CHECK_REFUSED(fit(table, "y ~ log(x1 - a)", Gaussian{}, from("a=9")),
                "row 0: at the start, the model is not finite");
  CHECK_REFUSED(fit(table, "y ~ a * x1", Gaussian{}, from("a=1", "closed-form")), "nonlinear");
  CHECK_REFUSED(parse_start("a=1, b"), "expected NAME=VALUE");
}

// The maximum is at least as likely as the truth, from which the search begins.
BOOST_AUTO_TEST_CASE(outliers_do_not_draw_a_curve_from_a_good_start) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Sample sample = make_decay(100, seed);
    sample.y.head(25) += random_vector(25, 20, 50, seed + 100);
    for (const char* name : {"cauchy", "student_t", "contaminated_normal"}) {
      const Fit found = fit(sample.table(), decay_formula, find_loss(name), from("a=5,b=0.7,c=1"));
      BOOST_TEST(found.converged(), name << ", " << seed);
      BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 0.1,
                 name << ", " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_mixture_gives_a_curves_fill_value_to_its_wide_part) {
  Sample sample = make_decay(100, 1);
  for (const double fill : {-9999.0, 99999.0, 1e7, 1e30}) {
    sample.y[7] = fill;
    const Fit found =
        fit(sample.table(), decay_formula, ContaminatedNormal{}, from("a=5,b=0.7,c=1"));
    BOOST_TEST((found.converged() && found.warnings().empty()),
               fill << ": " << found.stop_reason());
    BOOST_TEST(difference(vector_of(found.estimates()), sample.truth) < 0.05, fill);
  }
}

BOOST_AUTO_TEST_CASE(an_index_past_a_curves_inputs_is_refused) {
  const Sample sample = make_decay(50, 1);
  const auto third = [](auto x, auto b) { return b[0] + b[1] * x[0] + b[2]; };
  const auto second = [](auto x, auto b) { return b[0] + b[1] * x[1]; };
  CHECK_REFUSED(fit(sample.x, sample.y, third, Gaussian{}, from("a=1,b=1")), "uses start [2]");
  CHECK_REFUSED(fit(sample.x, sample.y, second, Gaussian{}, from("a=1,b=1")), "uses column [1]");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
