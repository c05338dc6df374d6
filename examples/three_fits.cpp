// Each kind of noise has its own maximum-likelihood fit, and that fit recovers the slope best.
#include <mest/mest.hpp>

#include <fmt/format.h>
#include <Eigen/Core>

#include <functional>
#include <random>

namespace {

constexpr int rows = 100;
constexpr int draws = 300;
constexpr double true_slope = 2;

// Prints each fit's root-mean-square error in the slope, and says which had the least.
Eigen::Index best_fit(const char* title, const std::function<double(double x)>& noise) {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(rows, 1, 10);
  const Eigen::VectorXd precision = x.array().pow(-4);  // Right when the spread is x^2.
  Eigen::Array3d errors = Eigen::Array3d::Zero();
  for (int draw = 0; draw < draws; ++draw) {
    const Eigen::VectorXd y =
        x.unaryExpr([&](double at) { return 1 + true_slope * at + noise(at); });
    const Eigen::Array3d slopes{mest::fit(x, y, mest::Gaussian{}).estimates()[1],
                                mest::fit(x, y, mest::Laplace{}).estimates()[1],
                                mest::fit_weighted_gaussian(x, y, precision).estimates()[1]};
    errors += (slopes - true_slope).square() / draws;
  }
  errors = errors.sqrt();
  fmt::print("{:<24}{:>10.3f}{:>10.3f}{:>10.3f}\n", title, errors[0], errors[1], errors[2]);
  Eigen::Index best = 0;
  errors.minCoeff(&best);
  return best;
}

}  // namespace

int main() {
  std::mt19937_64 random(1);
  std::normal_distribution normal;
  std::bernoulli_distribution is_outlier(0.1);
  const auto even = [&](double) { return normal(random); };
  const auto with_outliers = [&](double) { return normal(random) * (is_outlier(random) ? 30 : 1); };
  const auto uneven = [&](double x) { return normal(random) * x * x; };

  fmt::print("{:<24}{:>10}{:>10}{:>10}\n", "Error in the slope", "gaussian", "laplace", "weighted");
  const bool as_theory_says = best_fit("normal noise", even) == 0 &&
                              best_fit("10% outliers", with_outliers) == 1 &&
                              best_fit("spread growing with x", uneven) == 2;
  return as_theory_says ? 0 : 1;
}
