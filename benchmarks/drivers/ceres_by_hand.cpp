// Regression as a user of Ceres writes it without mest: a residual block for each row, under one
// of Ceres's own losses. It gives no standard errors.
#include "driver.hpp"

#include <ceres/ceres.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace {

class RowResidual final : public ceres::CostFunction {
 public:
  RowResidual(const double* x, Eigen::Index columns, double y) : x_(x, columns), y_(y) {
    set_num_residuals(1);
    mutable_parameter_block_sizes()->push_back(static_cast<int>(columns));
  }

  bool Evaluate(const double* const* parameters, double* residuals,
                double** jacobians) const override {
    residuals[0] = x_.dot(Eigen::Map<const Eigen::VectorXd>(parameters[0], x_.size())) - y_;
    if (jacobians != nullptr && jacobians[0] != nullptr) {
      std::ranges::copy(x_, jacobians[0]);
    }
    return true;
  }

 private:
  Eigen::Map<const Eigen::VectorXd> x_;
  double y_;
};

double median_absolute_scale(const Eigen::VectorXd& residuals) {
  Eigen::VectorXd sizes = residuals.cwiseAbs();
  const auto middle = sizes.begin() + (sizes.size() / 2);
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle / 0.6744897501960817;
}

void solve(ceres::Problem& problem, int threads) {
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_NORMAL_CHOLESKY;
  options.num_threads = threads;
  options.max_num_iterations = 200;
  options.function_tolerance = 1e-10;  // The default can stop at three digits.
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  if (!summary.IsSolutionUsable()) throw std::runtime_error(summary.message);
}

Eigen::VectorXd fit(const driver::RowMajorMatrix& x, const driver::Request& request) {
  Eigen::VectorXd estimates = Eigen::VectorXd::Zero(x.cols());
  auto* loss = new ceres::LossFunctionWrapper(nullptr, ceres::TAKE_OWNERSHIP);
  ceres::Problem problem;  // It owns the loss and the residuals.
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    problem.AddResidualBlock(new RowResidual(x.row(i).data(), x.cols(), request.y[i]), loss,
                             estimates.data());
  }

  const auto solve_under = [&](ceres::LossFunction* rho) {
    loss->Reset(rho, ceres::TAKE_OWNERSHIP);
    solve(problem, request.threads);
  };
  const auto scale = [&] { return median_absolute_scale(request.y - x * estimates); };

  solve_under(nullptr);
  if (request.method == "laplace") {
    // Ceres has no absolute loss; this one rounds off the kink.
    solve_under(new ceres::SoftLOneLoss(1e-3 * scale()));
  } else if (request.method == "huber") {
    // The second round updates the scale, which the least-squares residuals overstate.
    for (int round = 0; round < 2; ++round) solve_under(new ceres::HuberLoss(1.345 * scale()));
  } else if (request.method != "gaussian") {
    throw std::invalid_argument("the loss must be gaussian, laplace or huber");
  }
  return estimates;
}

struct DecayResidual {
  double x;
  double y;

  template <class T>
  bool operator()(const T* p, T* residual) const {
    *residual = p[0] * exp(-p[1] * x) + p[2] - y;
    return true;
  }
};

Eigen::VectorXd fit_curve(const driver::Request& request) {
  Eigen::VectorXd estimates = Eigen::Vector3d(1, 1, 0);
  auto* loss = new ceres::CauchyLoss(0.1);
  ceres::Problem problem;
  for (Eigen::Index i = 0; i < request.y.size(); ++i) {
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<DecayResidual, 1, 3>(
                                 new DecayResidual{request.x(i, 1), request.y[i]}),
                             loss, estimates.data());
  }
  solve(problem, request.threads);
  return estimates;
}

void serve(const driver::Request& request) {
  const driver::RowMajorMatrix x = request.x;
  Eigen::VectorXd estimates;
  driver::time_fit(
      "Ceres " CERES_VERSION_STRING, request.seconds,
      [&] { estimates = request.method == "curve" ? fit_curve(request) : fit(x, request); },
      [&] {
        return nlohmann::json{{"estimates", std::vector(estimates.begin(), estimates.end())}};
      });
}

}  // namespace

int main(int argc, char** argv) {
  google::InitGoogleLogging(argv[0]);
  return driver::run(argc, argv, serve);
}
