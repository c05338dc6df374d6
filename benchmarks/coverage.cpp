// How often the default 95% intervals hold the truth. mest_coverage [DRAWS] [LOSS...]
// It exits with 1 if a slope is outside 93-97%, or an intercept or a shape is below 90%.
#include <mest/mest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <Eigen/Core>

#include <random>

namespace {

constexpr Eigen::Index rows = 200;

struct Coverage {
  Eigen::ArrayXd percent;  // The intercept, three slopes, then the shapes.
  int failures = 0;
};

// `truth` has its shapes fixed at their true values, and the fit estimates those that it can.
Coverage study(const mest::Loss& truth, int draws) {
  const mest::Loss loss = truth.traits().piecewise_linear ? truth : mest::find_loss(truth.name());
  const mest::Distribution noise(truth.traits().robust ? mest::find_loss("student_t(df=4)")
                                                       : truth);
  std::vector<double> parameters{1, 2, -1, 0.5};
  for (std::size_t j = 0; j < loss.shapes().size(); ++j) {
    if (loss.is_estimated(j)) parameters.push_back(truth.values()[j]);
  }
  std::mt19937_64 random(1);
  std::normal_distribution normal;
  Coverage coverage{Eigen::ArrayXd::Zero(std::ssize(parameters))};
  for (int draw = 0; draw < draws; ++draw) {
    Eigen::MatrixX3d x = Eigen::MatrixX3d::NullaryExpr(rows, 3, [&] { return normal(random); });
    x.col(1) = 0.6 * x.col(0) + 0.8 * x.col(1);
    x.col(2) = x.col(2).array().exp();
    std::vector<double> y = noise.sample(rows, random());
    for (Eigen::Index i = 0; i < rows; ++i) {
      y[i] = parameters[0] + x.row(i).dot(Eigen::Vector3d(&parameters[1])) + (1.5 * y[i]);
    }
    const mest::Fit fit = mest::fit(x, y, loss);
    coverage.failures += fit.converged() ? 0 : 1;
    std::vector<mest::Estimate> estimates = fit.coefficients();
    estimates.insert(estimates.end(), fit.shapes().begin(), fit.shapes().end());
    for (Eigen::Index j = 0; j < coverage.percent.size() && fit.converged(); ++j) {
      if (estimates[j].lower <= parameters[j] && parameters[j] <= estimates[j].upper)
        ++coverage.percent[j];
    }
  }
  coverage.percent = coverage.percent * 100 / draws;
  return coverage;
}

}  // namespace

int main(int argc, char** argv) {
  const int draws = argc > 1 ? std::stoi(argv[1]) : 2000;
  std::vector<std::string> losses{"gaussian",
                                  "laplace",
                                  "quantile(tau=0.5)",
                                  "quantile(tau=0.8)",
                                  "student_t(df=4)",
                                  "cauchy",
                                  "logistic",
                                  "gumbel",
                                  "generalized_normal(beta=1.1)",
                                  "generalized_normal(beta=3)",
                                  "skew_normal(alpha=3)",
                                  "contaminated_normal(eps=0.1, k=4)"};
  for (const mest::Loss& loss : mest::registered_losses()) {
    if (loss.traits().robust) losses.push_back(loss.name());
  }
  if (argc > 2) losses.assign(argv + 2, argv + argc);

  fmt::print("| truth | intercept | slopes | shapes | failed fits |\n|---|---|---|---|---|\n");
  bool all_cover = true;
  for (const std::string& loss : losses) {
    const auto [percent, failures] = study(mest::find_loss(loss), draws);
    const Eigen::ArrayXd slopes = percent.segment(1, 3);
    const Eigen::ArrayXd shapes = percent.tail(percent.size() - 4);
    fmt::print("| `{}` | {:.1f} | {:.1f} | {:.1f} | {} |\n", loss, percent[0],
               fmt::join(slopes, ", "), fmt::join(shapes, ", "), failures);
    all_cover &= percent.minCoeff() >= 90 && slopes.minCoeff() >= 93 && slopes.maxCoeff() <= 97;
  }
  return all_cover ? 0 : 1;
}
