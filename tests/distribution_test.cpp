#include "tests/support.hpp"

#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/extreme_value.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/logistic.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/skew_normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>

namespace mest::test {
namespace {

namespace math = boost::math;

// The quadrature aims at 1e-13, and exp() of a log-density near -700 adds as much again.
bool agrees(double actual, double expected) {
  return std::abs(actual - expected) <= (1e-11 * std::abs(expected)) + 1e-300;
}

template <class Law>
void check_against(const Loss& loss, const Law& law) {
  const Distribution noise(loss);
  for (const double u : {-1e6, -35.0, -6.0, -1.0, 0.0, 0.01, 2.5, 35.0, 600.0}) {
    BOOST_TEST_INFO_SCOPE(loss.label() << " at " << u);
    // Boost's own logistic density is 0 / 0 at the first of these.
    if (!std::isnan(pdf(law, u))) BOOST_TEST(agrees(noise.density(u), pdf(law, u)));
    BOOST_TEST(agrees(noise.cdf(u), cdf(law, u)));
    BOOST_TEST(agrees(noise.upper_tail(u), cdf(complement(law, u))));
  }
  for (const double p : {1e-100, 1e-9, 0.03, 0.45, 0.9, 1 - 0x1p-40}) {
    BOOST_TEST(agrees(noise.quantile(p), quantile(law, p)), loss.label() << " at p = " << p);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(distribution_test)

BOOST_AUTO_TEST_CASE(densities_tails_and_quantiles_match_boost) {
  check_against(Gaussian{}, math::normal());
  check_against(Laplace{}, math::laplace());
  check_against(Cauchy{}, math::cauchy());
  check_against(Logistic{}, math::logistic());
  check_against(Gumbel{}, math::extreme_value());
  check_against(find_loss("generalized_normal(beta=2)"), math::normal(0, std::sqrt(0.5)));
  for (const double df : {0.9, 3.0, 300.0})
    check_against(Loss(StudentT{}).with("df", df), math::students_t(df));
  check_against(typed_loss({.formula = "2 * log(3 + u^2)"}), math::students_t(3));
  check_against(typed_loss({.formula = "(u - 40)^2 / 2"}), math::normal(40));
}

BOOST_AUTO_TEST_CASE(the_skew_normal_matches_boost_and_stays_finite_beyond_it) {
  const Distribution noise(find_loss("skew_normal(alpha=3)"));
  const math::skew_normal law(0, 1, 3);
  for (const double u : {-0.7, 0.0, 1.0, 8.0}) {
    BOOST_TEST(agrees(noise.density(u), pdf(law, u)));
    BOOST_TEST(agrees(noise.cdf(u), cdf(law, u)));
    BOOST_TEST(agrees(noise.upper_tail(u), cdf(complement(law, u))));
  }
  BOOST_TEST(agrees(cdf(law, noise.quantile(0.2)), 0.2));
  // With alpha = 1 the CDF is the square of the normal's, which Boost's formula loses in the tail.
  BOOST_TEST(agrees(Distribution(find_loss("skew_normal(alpha=1)")).cdf(-20),
                    std::pow(cdf(math::normal(), -20), 2)));
  BOOST_TEST(agrees(noise.log_density(-1e5), -5e10 - std::log(pi * 3e5)));
}

BOOST_AUTO_TEST_CASE(samples_follow_the_cdf) {
  for (const Loss& loss : every_loss()) {
    if (loss.traits().robust) continue;
    const Distribution noise(loss);
    constexpr double count = 100'000;
    const std::vector<double> draws = noise.sample(100'000, 7);
    for (const double p : {0.001, 0.1, 0.35, 0.5, 0.8, 0.999}) {
      const double limit = noise.quantile(p);
      const auto below =
          static_cast<double>(std::ranges::count_if(draws, [&](double u) { return u < limit; }));
      BOOST_TEST(std::abs(below - (count * p)) < 4.5 * std::sqrt(count * p * (1 - p)),
                 loss.label() << " at " << p);
    }
    BOOST_TEST(noise.sample(3, 7)[2] == draws[2]);
    BOOST_TEST(noise.sample(3, 8)[2] != draws[2]);
  }
}

BOOST_AUTO_TEST_CASE(a_density_that_does_not_integrate_is_refused) {
  for (const char* formula : {"log1p(abs(u))", "1 - exp(-u^2)", "-u^2", "exp(u)"}) {
    CHECK_REFUSED(Distribution(typed_loss({.formula = formula})), "does not integrate");
  }
  CHECK_REFUSED(Distribution(Huber{}), "claims no density");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
