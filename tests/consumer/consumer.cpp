// Fits its own Eigen matrix under its own loss, with whatever flags its project has.
#include <mest/mest.hpp>

#include <Eigen/Core>

#include <cmath>
#include <iostream>

namespace {

struct LogCosh {
  static constexpr auto name = "log_cosh";
  static constexpr mest::Traits traits{.convex = true, .symmetric = true};
  template <class T>
  T operator()(const T& u) const {
    return log_sum_exp(u, -u);
  }
};

}  // namespace

int main() {
  // Each x has one point above y = 1 + 2x and one as far below, so that line is the answer.
  Eigen::MatrixXd x(200, 1);
  Eigen::VectorXd y(200);
  for (Eigen::Index pair = 0; pair < 100; ++pair) {
    const auto at = static_cast<double>(pair);
    x.middleRows(2 * pair, 2).setConstant(at);
    y.segment(2 * pair, 2) << 1 + (2 * at) + std::sin(at), 1 + (2 * at) - std::sin(at);
  }
  for (const char* solver : {"auto", "ceres"}) {
    const mest::Fit fit = mest::fit(x, y, LogCosh{}, {.solver = solver});
    const double error = std::abs(fit.estimates()[0] - 1) + std::abs(fit.estimates()[1] - 2);
    if (fit.converged() && error < 1e-8) continue;
    std::cerr << summary(fit);
    return 1;
  }
}
