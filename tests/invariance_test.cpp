#include "tests/support.hpp"

#include <algorithm>
#include <future>
#include <numeric>

namespace mest::test {
namespace {

VectorXd figures(const Fit& found) {
  VectorXd all(2 * found.rank() + 1);
  all << vector_of(found.estimates()), vector_of(found.std_errors()), found.scale();
  return all;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(invariance_test)

BOOST_AUTO_TEST_CASE(units_and_offsets_move_the_fit_as_theory_says) {
  std::uint64_t seed = 0;
  for (const Loss& loss : every_loss()) {
    for (const double unit : {1e-170, 3e-9, 7e120}) {
      BOOST_TEST_INFO_SCOPE(loss.label() << " in units of " << unit);
      const Sample sample = make_sample(251, 2, ++seed);
      const Fit plain = fit(sample.x, sample.y, loss);
      MatrixXd x = sample.x;
      x.col(0) *= 1e-11;
      x.col(1).array() += 2000;
      const VectorXd y = unit * (sample.y.array() + 500 + 40 * sample.x.col(1).array());
      const Fit moved = fit(x, y, loss);
      const auto b = plain.estimates();
      const VectorXd expected{{b[0] + 500 - 2000 * (b[2] + 40), b[1] * 1e11, b[2] + 40,
                               plain.scale(), plain.std_errors()[2]}};
      const VectorXd actual{{moved.estimates()[0], moved.estimates()[1], moved.estimates()[2],
                             moved.scale(), moved.std_errors()[2]}};
      BOOST_TEST((plain.converged() && moved.converged()));
      BOOST_TEST(difference((actual / unit).cwiseQuotient(expected), VectorXd::Ones(5)) < 1e-7);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_order_of_the_rows_and_of_their_memory_changes_nothing) {
  const Sample sample = make_sample(701, 4, 1);
  std::vector<Index> order(701);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](Index i) { return sample.y[i]; });
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> x =
      sample.x(order, Eigen::indexing::all);
  const VectorXd y = sample.y(order);
  for (const Loss& loss : every_loss()) {
    BOOST_TEST(difference(figures(fit(x, y, loss)), figures(fit(sample.x, sample.y, loss))) < 1e-8,
               loss.label());
  }
}

BOOST_AUTO_TEST_CASE(weights_are_precisions_under_every_loss) {
  const Sample sample = make_sample(300, 2, 2);
  const VectorXd roots = random_vector(300, 0.3, 3, 2);
  const VectorXd weights = roots.cwiseAbs2();
  const MatrixXd x = roots.asDiagonal() * sample.design();
  const VectorXd y = roots.cwiseProduct(sample.y);
  for (const Loss& loss : every_loss()) {
    BOOST_TEST_INFO_SCOPE(loss.label());
    const Fit weighted = fit(sample.x, sample.y, loss, {.weights = weights});
    const Fit rescaled = fit(x, y, loss, {.intercept = false});
    BOOST_TEST(difference(figures(weighted), figures(rescaled)) < 1e-8);
    const double jacobian = loss.traits().robust ? 0 : roots.array().log().sum();
    BOOST_TEST(weighted.objective() == rescaled.objective() - jacobian,
               boost::test_tools::tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(the_thread_count_changes_no_bit) {
  const Sample sample = make_sample(50'003, 11, 3);
  const VectorXd weights = random_vector(50'003, 0, 2, 3);
  for (const char* name : {"gaussian", "laplace", "huber", "student_t"}) {
    for (const char* covariance : {"auto", "hc3"}) {
      const auto on = [&](int threads) {
        return figures(fit(sample.x, sample.y, find_loss(name),
                           {.weights = weights, .covariance = covariance, .threads = threads}));
      };
      BOOST_TEST((on(1) == on(0) && on(1) == on(2)), name);
    }
  }
}

BOOST_AUTO_TEST_CASE(fits_may_run_at_the_same_time) {
  const Sample sample = make_sample(20'000, 5, 4);
  const Loss fresh =
      typed_loss({.formula = "log(cosh(u))"});  // So that the threads race to compile it.
  const std::vector<Loss> losses{fresh, fresh, fresh, Laplace{}, Huber{}, Gaussian{}};
  std::vector<std::future<Fit>> running;
  running.reserve(losses.size());
  for (const Loss& loss : losses) {
    running.push_back(
        std::async(std::launch::async, [&] { return fit(sample.x, sample.y, loss); }));
  }
  for (std::size_t i = 0; i < losses.size(); ++i) {
    BOOST_TEST((figures(running[i].get()) == figures(fit(sample.x, sample.y, losses[i]))));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
