#pragma once

#include <mest/mest.hpp>

#include <Eigen/Core>
#include <boost/test/unit_test.hpp>

#include <functional>
#include <random>
#include <string>

namespace mest::test {

using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Sample {
  MatrixXd x;  ///< Without the intercept.
  VectorXd y;
  VectorXd truth;  ///< With it.

  [[nodiscard]] MatrixXd design() const;
  /// Columns y, x1, x2 and so on.
  [[nodiscard]] Table table() const;
};

/// Correlated columns, of which the first is skewed, and Student's t noise.
Sample make_sample(Index rows, Index columns, std::uint64_t seed);
/// The same with noise of scale 1 from a noise model.
Sample make_sample(Index rows, Index columns, std::uint64_t seed, const Loss& noise);

VectorXd vector_of(std::span<const double> values);
VectorXd random_vector(Index size, double low, double high, std::uint64_t seed);
/// The largest difference, relative to the largest entry of `expected`.
double difference(const VectorXd& actual, const VectorXd& expected);

/// A folder that goes with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string operator/(std::string_view name) const { return folder_ / name; }

 private:
  std::filesystem::path folder_;
};

boost::test_tools::predicate_result has_part(const std::string& text, std::string_view part);

/// The message of the InputError that `call` throws, or "no error".
std::string error_of(const std::function<void()>& call);

/// The registered solvers that take this loss with its scale estimated.
std::vector<std::string> solvers_for(const Loss& loss, bool nonlinear = false);

/// Every registered loss and the others that generic tests should also meet.
std::vector<Loss> every_loss();

}  // namespace mest::test

// Within a fraction. BOOST_CHECK_CLOSE of Boost 1.74 does not compile under clang 22.
#define CHECK_CLOSE(a, b, fraction)                            \
  BOOST_TEST(static_cast<double>(a) == static_cast<double>(b), \
             boost::test_tools::tolerance(fraction))
#define CHECK_CONTAINS(text, part) BOOST_TEST(mest::test::has_part(text, part))
#define CHECK_REFUSED(call, part) CHECK_CONTAINS(mest::test::error_of([&] { (void)(call); }), part)
