// A Ceres program fits a curve by least squares. mest learns the noise from its residuals, and the
// same program solves again with that noise, and lands nearer the truth.
#include <mest/ceres.hpp>
#include <mest/mest.hpp>

#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <fmt/format.h>

namespace {

constexpr int rows = 400;
constexpr std::array truth{5.0, 0.7};

struct Decay {
  double x;
  double y;
  template <class T>
  bool operator()(const T* b, T* residual) const {
    residual[0] = y - b[0] * exp(-b[1] * x);
    return true;
  }
};

// Gives the residuals at the solution, before any loss.
std::vector<double> solve(const std::vector<Decay>& data, const mest::Penalty* noise,
                          std::array<double, 2>& b) {
  ceres::Problem problem;
  for (const Decay& row : data) {
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Decay, 1, 2>(new Decay(row)),
                             noise != nullptr ? new mest::CeresLoss(*noise) : nullptr, b.data());
  }
  ceres::Solver::Summary summary;
  ceres::Solve({}, &problem, &summary);
  std::vector<double> residuals(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) data[i](b.data(), &residuals[i]);
  return residuals;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the noise here is symmetric.
  constexpr int draws = 20;
  const mest::Distribution true_noise(mest::find_loss("student_t(df=2)"));
  double squares_error = 0;
  double learned_error = 0;
  for (int draw = 0; draw < draws; ++draw) {
    std::vector<Decay> data;
    for (const double noise : true_noise.sample(rows, draw)) {
      const double x = 6.0 * static_cast<double>(data.size()) / rows;
      data.push_back({x, (truth[0] * std::exp(-truth[1] * x)) + (0.1 * noise)});
    }
    std::array b{1.0, 1.0};
    mest::Table residuals;
    residuals.add("r", solve(data, nullptr, b));
    squares_error += std::abs(b[1] - truth[1]) / draws;

    const mest::Fit learned = mest::fit(residuals, "r ~ 1", mest::StudentT{});
    const mest::Penalty noise(learned.fitted_loss(), learned.scale());
    solve(data, &noise, b);
    learned_error += std::abs(b[1] - truth[1]) / draws;
  }
  fmt::print("Mean error in the rate: {:.4f} by least squares, {:.4f} with the learned noise\n",
             squares_error, learned_error);
  return learned_error < squares_error ? 0 : 1;
}
