#include "framework/inference/wald.hpp"

#include "framework/numbers.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>

namespace mest {

using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double wald_multiple(double level, double degrees_of_freedom) {
  if (!(degrees_of_freedom > 0)) return not_a_number;
  return quantile(complement(StudentsT(degrees_of_freedom), (1 - level) / 2));
}

double two_sided_p_value(double statistic, double degrees_of_freedom) {
  if (!(degrees_of_freedom > 0) || std::isnan(statistic)) return not_a_number;
  return 2 * cdf(complement(StudentsT(degrees_of_freedom), std::abs(statistic)));
}

}  // namespace mest
