#include "tests/support.hpp"

#include <cstdlib>
#include <ranges>

namespace mest::test {
namespace {

struct Awkward {
  Sample sample;
  VectorXd weights;
  std::string kind;
};

Awkward draw_problem(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const Index rows = std::array{7, 20, 60, 140, 700}.at(random() % 5);
  const auto columns = static_cast<Index>(1 + (random() % 3));
  const Loss noise = find_loss(
      std::array{"gaussian", "cauchy", "gumbel", "generalized_normal(beta=8)"}.at(random() % 4));
  Awkward problem{make_sample(rows, columns, seed, noise), VectorXd::Ones(rows), {}};
  MatrixXd& x = problem.sample.x;
  VectorXd& y = problem.sample.y;
  const std::vector<std::pair<const char*, std::function<void()>>> troubles{
      {"ties", [&] { x = x.array().round(), y = (y / 2).array().round(); }},
      {"zeros", [&] { y.head(rows / 2).setZero(); }},
      {"offset", [&] { x.col(0).array() += 1e6, y.array() += 1e5; }},
      {"units", [&] { x.col(0) *= 1e-12, y *= 1e9; }},
      {"aliased", [&] { x.col(columns - 1) = 3 * x.col(0); }},
      {"rare",
       [&] {
         x.col(columns - 1) =
             VectorXd::Unit(rows, 1) + VectorXd::Unit(rows, 4) + VectorXd::Unit(rows, 5);
       }},
      {"outliers", [&] { y.tail(1 + (rows / 8)).array() += 300; }},
      {"fill", [&] { y[2] = 1e30; }},
      {"weights",
       [&] {
         problem.weights = random_vector(rows, -6, 6, seed).array().exp(), problem.weights[3] = 0;
       }},
      {"plain", [] {}}};
  for (int i = 0; i < 2; ++i) {
    const auto& [name, apply] = troubles[random() % troubles.size()];
    apply();
    problem.kind += std::string(name) + " ";
  }
  return problem;
}

// Whether some nearby coefficients do better at the fit's own scale and shapes. It uses nothing of
// the fit's machinery but the loss's value.
bool can_be_bettered(const Awkward& problem, const Fit& found) {
  const Loss loss = found.fitted_loss();
  const VectorXd roots = problem.weights.cwiseSqrt();
  const VectorXd u = vector_of(found.residuals()).cwiseProduct(roots) / found.scale();
  MatrixXd z = problem.sample.design();
  z.rightCols(z.cols() - 1).rowwise() -= problem.sample.x.colwise().mean();
  z = roots.asDiagonal() * z;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const VectorXd sizes = z.colwise().norm().cwiseMax(1e-300);
    const VectorXd move =
        1e-3 * (z * random_vector(z.cols(), -1, 1, seed / 2).cwiseQuotient(sizes));
    double change = 0;
    for (Index i = 0; i < u.size(); ++i) {
      if (roots[i] == 0) continue;
      const double step = seed % 2 == 0 ? move[i] : -move[i];
      // Far out, the difference of two values would be rounding.
      change +=
          std::abs(u[i]) > 1e4 ? loss.psi(u[i]) * step : loss.rho(u[i] + step) - loss.rho(u[i]);
    }
    if (change < -1e-7) return true;
  }
  return false;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(stress_test)

BOOST_AUTO_TEST_CASE(an_awkward_problem_ends_in_a_true_optimum_or_a_named_failure) {
  const char* asked = std::getenv("MEST_STRESS_DRAWS");
  const std::uint64_t draws = asked != nullptr ? std::stoul(asked) : 40;
  std::vector<std::uint64_t> seeds{123};  // Most of its rows are tied, but not on least squares.
  seeds.append_range(std::views::iota(std::uint64_t{0}, draws));
  for (const std::uint64_t seed : seeds) {
    const Awkward problem = draw_problem(seed);
    for (const Loss& loss : every_loss()) {
      for (const std::string& solver : solvers_for(loss)) {
        const std::string where = std::to_string(seed) + " " + problem.kind +
                                  std::to_string(problem.weights.size()) + " " + loss.label() +
                                  " " + solver;
        const Fit found = fit(problem.sample.x, problem.sample.y, loss,
                              {.weights = problem.weights, .solver = solver});
        BOOST_TEST_MESSAGE(where << ": " << found.stop_reason() << ": " << found.seconds());
        const Traits& traits = loss.traits();
        const bool always_has_optimum =
            traits.convex && (traits.robust || traits.quadratic || traits.piecewise_linear);
        BOOST_TEST((found.converged() || !always_has_optimum),
                   where << ": " << found.stop_reason());
        if (!found.converged()) continue;
        const VectorXd estimates = vector_of(found.estimates());
        BOOST_TEST((estimates.array().isFinite().count() == found.rank() && found.scale() >= 0),
                   where);
        if (found.scale() > 0)
          BOOST_TEST(!can_be_bettered(problem, found), where << " is no optimum");
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
