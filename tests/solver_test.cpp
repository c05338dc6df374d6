#include "tests/support.hpp"

#include "framework/estimation/estimator.hpp"

#include <Eigen/LU>

#include <algorithm>

namespace mest::test {
namespace {

double check_loss(const VectorXd& residuals, double tau) {
  return (tau * residuals).cwiseMax((tau - 1) * residuals).sum();
}

// The least check loss over every plane through three rows, one of which is the optimum.
double best_vertex(const MatrixXd& design, const VectorXd& y, double tau) {
  double best = HUGE_VAL;
  for (Index i = 0; i < y.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      for (Index k = 0; k < j; ++k) {
        const std::array rows{i, j, k};
        const Eigen::Matrix3d corner = design(rows, Eigen::indexing::all);
        if (std::abs(corner.determinant()) < 1e-9) continue;
        best = std::min(best, check_loss(y - design * (corner.inverse() * y(rows)), tau));
      }
    }
  }
  return best;
}

class Idle final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "idle"; }
  [[nodiscard]] std::string summary() const override { return "returns its start"; }
  void minimise(Problem& /*problem*/, std::vector<double>& /*x*/) const override {}
};

}  // namespace

BOOST_AUTO_TEST_SUITE(solver_test)

BOOST_AUTO_TEST_CASE(the_objective_has_the_derivatives_that_finite_differences_give) {
  const Sample sample = make_sample(150, 2, 1);
  const auto rows = std::make_shared<RowSet>(
      RowSet{150, {}, RowVector<double>(std::from_range, to_std(random_vector(150, 0.5, 2, 1)))});
  const Options options;
  for (const Loss& loss : every_loss()) {
    Regression regression{{source_of(sample.x.col(0)), source_of(sample.x.col(1))}, sample.y};
    if (!loss.traits().robust) regression.scale_columns = {regression.columns[1]};
    const auto estimator = Estimator::create(regression, rows, loss, options);
    Objective& objective = estimator->objective();
    objective.set_smoothing(loss.traits().smooth ? 0 : 0.1);
    std::vector<double> x = objective.parameters(estimator->model().basis().least_squares, 1);
    view(x) += random_vector(objective.size(), 0.05, 0.1, 2);
    const Evaluation at = objective.evaluate(x, Curvature::exact);
    VectorXd gradient(objective.size());
    MatrixXd hessian(objective.size(), objective.size());
    for (Index j = 0; j < objective.size(); ++j) {
      constexpr double step = 1e-6;
      x[j] += step;
      const Evaluation above = objective.evaluate(x, Curvature::none);
      x[j] -= 2 * step;
      const Evaluation below = objective.evaluate(x, Curvature::none);
      x[j] += step;
      gradient[j] = (above.objective - below.objective) / (2 * step);
      hessian.col(j) = (view(above.gradient) - view(below.gradient)) / (2 * step);
    }
    BOOST_TEST(difference(view(at.gradient), gradient) < 1e-6, loss.label());
    BOOST_TEST(difference(view(at.hessian), hessian.reshaped()) < 1e-6, loss.label());
  }
}

BOOST_AUTO_TEST_CASE(all_solvers_that_take_a_problem_reach_one_optimum) {
  for (const Loss& loss : every_loss()) {
    for (const auto [rows, columns] : {std::array<Index, 2>{203, 2}, {1500, 12}}) {
      const Sample sample = make_sample(rows, columns, 2);
      const VectorXd scales = random_vector(rows, 1, 3, 3);
      for (Options options :
           {Options{}, Options{.weights = scales}, Options{.sigma = scales}, Options{.scale = 2}}) {
        const Fit expected = fit(sample.x, sample.y, loss, options);
        for (const std::string& solver : solvers_for(loss)) {
          BOOST_TEST_INFO_SCOPE(loss.label() << ", " << solver << ", " << rows << " rows");
          options.solver = solver;
          const Fit actual = fit(sample.x, sample.y, loss, options);
          BOOST_TEST(actual.converged(), actual.stop_reason());
          BOOST_TEST(actual.solver() == solver);
          BOOST_TEST(actual.objective() == expected.objective(),
                     boost::test_tools::tolerance(1e-8));
          // At a kink the tolerance is on the objective, which pins the coefficients less tightly.
          BOOST_TEST(difference(vector_of(actual.estimates()), vector_of(expected.estimates())) <
                     (loss.traits().smooth ? 1e-8 : 1e-5));
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(quantile_fits_are_the_best_vertex_with_ties_or_without) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Sample sample = make_sample(18, 2, seed);
    if (seed % 2 == 0) {
      sample.x = sample.x.array().round();
      sample.y = (sample.y / 3).array().round();
    }
    const double tau = random_vector(1, 0.02, 0.98, seed)[0];
    const double expected = best_vertex(sample.design(), sample.y, tau);
    for (const std::string& solver : solvers_for(Quantile{})) {
      const Fit found =
          fit(sample.x, sample.y, Loss(Quantile{}).with("tau", tau), {.solver = solver});
      const double actual =
          check_loss(sample.y - sample.design() * vector_of(found.estimates()), tau);
      BOOST_TEST(found.converged(), solver << " with seed " << seed);
      BOOST_TEST(actual - expected <= (solver == "lp" ? 1e-13 : 2e-10) * expected,
                 solver << " with seed " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(
    a_large_quantile_fit_has_a_dual_certificate_on_sorted_rows_with_a_rare_indicator) {
  for (const double tau : {0.01, 0.5, 0.8}) {
    Sample sample = make_sample(30'011, 12, 4);
    std::ranges::sort(sample.x.col(1));
    sample.x.col(11).setZero();
    sample.x.col(11).tail(3).setOnes();
    const Fit found = fit(sample.x, sample.y, Loss(Quantile{}).with("tau", tau));
    const MatrixXd design = sample.design();
    const VectorXd residuals = sample.y - design * vector_of(found.estimates());
    std::vector<Index> basis;
    VectorXd slopes = VectorXd::Zero(residuals.size());
    for (Index i = 0; i < residuals.size(); ++i) {
      if (std::abs(residuals[i]) < 1e-10) {
        basis.push_back(i);
      } else {
        slopes[i] = residuals[i] > 0 ? tau : tau - 1;
      }
    }
    BOOST_TEST_REQUIRE(basis.size() == 13);
    const MatrixXd corner = design(basis, Eigen::indexing::all).transpose();
    const VectorXd dual = corner.partialPivLu().solve(-design.transpose() * slopes);
    BOOST_TEST((found.converged() && dual.maxCoeff() <= tau && dual.minCoeff() >= tau - 1));
  }
}

BOOST_AUTO_TEST_CASE(a_near_kink_on_many_rows_meets_its_score_equations_in_few_passes) {
  const Sample sample = make_sample(12'001, 3, 1, find_loss("generalized_normal(beta=1.4)"));
  for (const char* solver : {"newton", "irls", "ceres"}) {
    const Fit found = fit(sample.x, sample.y, GeneralizedNormal{}, {.solver = solver});
    BOOST_TEST_REQUIRE(found.converged());
    const double beta = found.shapes()[0].estimate;
    const Eigen::ArrayXd u =
        (sample.y - sample.design() * vector_of(found.estimates())) / found.scale();
    const VectorXd psi = beta * u.sign() * u.abs().pow(beta - 1);
    // A step of 1e-10 changes the mean score by about that, or by more for rows near the kink.
    BOOST_TEST((sample.design().transpose() * psi).norm() / 12'001 < 1e-7, solver);
    CHECK_CLOSE((psi.array() * u).mean(), 1, 1e-8);
    BOOST_TEST(found.passes() < 50, solver);
  }
}

BOOST_AUTO_TEST_CASE(the_huber_fit_solves_both_of_its_equations) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Sample sample =
        make_sample(seed < 58 ? 9 + (2 * (seed % 15)) : 40'001, 3, seed, Cauchy{});
    const Fit found = fit(sample.x, sample.y, Huber{});
    const VectorXd u = (sample.y - sample.design() * vector_of(found.estimates())) / found.scale();
    VectorXd magnitudes = u.cwiseAbs();
    std::ranges::sort(magnitudes);
    BOOST_TEST(found.converged());
    BOOST_TEST(std::abs(magnitudes[u.size() / 2] - 0.6744897501960817) < 1e-8, "seed " << seed);
    const VectorXd score = sample.design().transpose() * u.cwiseMin(1.345).cwiseMax(-1.345);
    BOOST_TEST(score.norm() < 1e-8 * static_cast<double>(u.size()), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(the_framework_and_not_the_solver_sets_converged) {
  const Sample sample = make_sample(300, 3, 5);
  for (const Loss& loss : registered_losses()) {
    const Options options;
    const Regression regression{{source_of(sample.x.col(0)), source_of(sample.x.col(1))}, sample.y};
    const auto estimator =
        Estimator::create(regression, std::make_shared<RowSet>(RowSet{300, {}, {}}), loss, options);
    const Solution best = estimator->solve();
    BOOST_TEST(run_solver(estimator->objective(), Idle{}, best.x).converged(), loss.name());
    std::vector<double> near = best.x;
    near[1] += 1e-5;
    BOOST_TEST(!run_solver(estimator->objective(), Idle{}, near).converged(), loss.name());
  }
  const Fit cut_short = fit(sample.x, sample.y, Laplace{}, {.solver = "irls", .max_iterations = 3});
  BOOST_TEST(!cut_short.converged());
  CHECK_CONTAINS(cut_short.stop_reason(), "limit on iterations");
}

BOOST_AUTO_TEST_CASE(each_solver_reports_each_iteration) {
  const Sample sample = make_sample(100, 2, 6);
  for (const Loss& loss : {Loss(Gaussian{}), Loss(Laplace{})}) {
    for (const std::string& solver : solvers_for(loss)) {
      int calls = 0;
      const auto count = [&](const Iteration& iteration) {
        BOOST_TEST(iteration.number == ++calls);
      };
      const Fit found = fit(sample.x, sample.y, loss, {.solver = solver, .on_iteration = count});
      BOOST_TEST((calls > 0 && calls == found.iterations()), solver);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_solver_that_cannot_take_the_problem_says_why) {
  const Sample sample = make_sample(30, 1, 7);
  CHECK_REFUSED(fit(sample.x, sample.y, Huber{}, {.solver = "closed-form"}),
                "not quadratic. Try newton");
  CHECK_REFUSED(fit(sample.x, sample.y, Gaussian{}, {.solver = "lp"}), "not piecewise linear");
  CHECK_REFUSED(fit(sample.x, sample.y, Gaussian{}, {.solver = "magic"}), "no solver `magic`");
}

BOOST_AUTO_TEST_CASE(newton_reaches_a_kink_in_few_passes) {
  const Sample sample = make_sample(900, 40, 1);
  const Loss loss = find_loss("generalized_normal(beta=1.05)");
  const Fit found = fit(sample.x, sample.y, loss, {.inference = Inference::none});
  const Fit other = fit(sample.x, sample.y, loss, {.solver = "irls", .inference = Inference::none});
  BOOST_TEST((found.converged() && other.converged()));
  CHECK_CLOSE(found.objective(), other.objective(), 1e-10);
  BOOST_TEST(found.passes() < 50);
}

BOOST_AUTO_TEST_CASE(a_wide_laplace_fit_is_a_vertex_with_a_dual,
                     *boost::unit_test::label("monte_carlo")) {
  const Sample sample = make_sample(1200, 160, 1);
  const VectorXd residuals = vector_of(fit(sample.x, sample.y, Laplace{}).residuals());
  std::vector<Index> on_fit;
  VectorXd signs = residuals.cwiseSign();
  for (Index i = 0; i < residuals.size(); ++i) {
    if (std::abs(residuals[i]) < 1e-9) signs[on_fit.emplace_back(i)] = 0;
  }
  BOOST_TEST_REQUIRE(on_fit.size() == 161);
  const MatrixXd x = sample.design().transpose();
  const VectorXd slopes = MatrixXd(x(Eigen::seqN(0, 161), on_fit)).lu().solve(x * signs);
  BOOST_TEST(slopes.cwiseAbs().maxCoeff() <= 1 + 1e-8);
}

// A quantile leaves its share of the rows below it, to within those that it fits exactly.
BOOST_AUTO_TEST_CASE(a_far_quantile_of_long_tails_takes_few_passes) {
  constexpr Index rows = 50'000;
  const Sample sample = make_sample(rows, 8, 1, Cauchy{});
  for (const double tau : {0.01, 0.995}) {
    const Fit found = fit(sample.x, sample.y, Loss(Quantile{}).with("tau", tau));
    const Index below = (vector_of(found.residuals()).array() < -1e-9).count();
    BOOST_TEST(std::abs(below - std::lround(tau * rows)) <= 9);
    BOOST_TEST(found.passes() <= 16);
  }
}

// Floats steer a wide fit. Its score and its information are written out here in doubles.
BOOST_AUTO_TEST_CASE(rough_products_reach_neither_the_estimates_nor_their_errors) {
  Sample sample = make_sample(2000, 40, 2);
  for (const double unit : {1.0, 1e-25, 1e25}) {
    // Most of this column is 0, so its size is not known before the pass.
    sample.x.col(7) = unit * (VectorXd::Unit(2000, 3) + VectorXd::Unit(2000, 8));
    const Fit found = fit(sample.x, sample.y, Logistic{});
    BOOST_TEST_REQUIRE((found.converged() && found.rank() == 41));
    MatrixXd z(2000, 42);
    const VectorXd u = vector_of(found.residuals()) / found.scale();
    z << sample.design() / found.scale(), u;
    z.col(8) /= unit;
    const VectorXd psi = (u / 2).array().tanh();
    BOOST_TEST((z.leftCols(41).transpose() * psi).norm() < 1e-6);
    MatrixXd information =
        z.transpose() * ((1 - psi.array().square()) / 2).matrix().asDiagonal() * z;
    information(41, 41) += psi.dot(u);
    VectorXd errors = information.inverse().diagonal().head(41).cwiseSqrt();
    errors[8] /= unit;
    // A float would leave 1e-8.
    BOOST_TEST(difference(vector_of(found.std_errors()).cwiseQuotient(errors), VectorXd::Ones(41)) <
               1e-10);
  }
  sample.x.col(9) = sample.x.col(2) - 3 * sample.x.col(5);
  BOOST_TEST(fit(sample.x, sample.y, Logistic{}).rank() == 40);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
