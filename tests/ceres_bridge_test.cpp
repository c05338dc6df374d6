#include "tests/support.hpp"

#include <mest/ceres.hpp>

#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

namespace mest::test {
namespace {

// y - x' b as a Ceres program, from a nearby start, with `add` putting each row in the problem.
using AddRow = std::function<void(ceres::Problem&, ceres::CostFunction*, double*)>;

VectorXd solve_with_ceres(const Sample& sample, VectorXd b, const AddRow& add) {
  ceres::Problem problem;
  const MatrixXd design = sample.design();
  for (Index i = 0; i < design.rows(); ++i) {
    const VectorXd on_row = design.row(i) * sample.y[i] / design.row(i).squaredNorm();
    add(problem, new ceres::NormalPrior(-design.row(i), on_row), b.data());
  }
  ceres::Solver::Options options;
  options.function_tolerance = options.parameter_tolerance = options.gradient_tolerance = 1e-15;
  options.max_num_iterations = 2000;
  options.linear_solver_type = ceres::DENSE_QR;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return b;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ceres_bridge_test)

BOOST_AUTO_TEST_CASE(a_ceres_loss_function_serves_as_a_loss) {
  const Sample sample = make_sample(300, 2, 1);
  const auto estimates = [&](const Loss& loss) {
    return vector_of(fit(sample.x, sample.y, loss).estimates());
  };
  BOOST_TEST(difference(estimates(from_ceres(std::make_shared<ceres::HuberLoss>(1.345))),
                        estimates(Huber{})) < 1e-9);
  BOOST_TEST(difference(estimates(from_ceres(std::make_shared<ceres::TukeyLoss>(4.685061))),
                        estimates(Tukey{})) < 1e-9);
  for (const auto& function : std::vector<std::shared_ptr<const ceres::LossFunction>>{
           std::make_shared<ceres::TrivialLoss>(), std::make_shared<ceres::SoftLOneLoss>(1),
           std::make_shared<ceres::CauchyLoss>(2), std::make_shared<ceres::ArctanLoss>(3),
           std::make_shared<ceres::TolerantLoss>(1, 0.5)}) {
    BOOST_TEST(fit(sample.x, sample.y, from_ceres(function)).converged());
  }
}

BOOST_AUTO_TEST_CASE(ceres_finds_the_same_fit_with_the_loss_that_mest_learned) {
  const Sample sample = make_sample(80, 2, 2);
  for (const Loss& loss : every_loss()) {
    const Fit found = fit(sample.x, sample.y, loss);
    const Penalty penalty(found.fitted_loss(), found.scale());
    const VectorXd expected = vector_of(found.estimates());
    const VectorXd start = expected.array() + 0.05;
    // Ceres stops on the cost, which leaves half of the digits, and fewer at a kink.
    const double allowed = loss.traits().smooth ? 1e-6 : 1e-3;
    const auto wrapped = [&](ceres::Problem& problem, ceres::CostFunction* cost, double* b) {
      problem.AddResidualBlock(new CeresCost(cost, penalty), nullptr, b);
    };
    BOOST_TEST(difference(solve_with_ceres(sample, start, wrapped), expected) < allowed,
               loss.label());
    if (!loss.traits().symmetric) {
      CHECK_REFUSED(CeresLoss(penalty), "mest::CeresCost");
      continue;
    }
    const auto robustified = [&](ceres::Problem& problem, ceres::CostFunction* cost, double* b) {
      problem.AddResidualBlock(cost, new CeresLoss(penalty), b);
    };
    BOOST_TEST(difference(solve_with_ceres(sample, start, robustified), expected) < allowed,
               loss.label());
  }
}

BOOST_AUTO_TEST_CASE(no_loss_gives_ceres_a_value_that_it_aborts_on) {
  std::vector<Loss> losses = every_loss();
  losses.push_back(find_loss("generalized_normal(beta=40)"));
  losses.push_back(typed_loss({.formula = "(u^2 - 1)^2"}));
  losses.push_back(typed_loss({.formula = "-log(1 - u^2)"}));
  for (const Loss& loss : losses) {
    const Penalty penalty(loss, 0.7);
    for (const double square :
         {0.0, 1e-310, 1e-20, 0.2, 10.0, 1e4, 1e300, HUGE_VAL, std::nan("")}) {
      const auto [cost, first, second] = penalty.of_square(square);
      BOOST_TEST((std::isfinite(cost + first + second) && first >= 0 && (second <= 0 || first > 0)),
                 loss.label() << " at " << square);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
