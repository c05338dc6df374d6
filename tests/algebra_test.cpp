#include "tests/support.hpp"

#include "framework/linear_algebra.hpp"

namespace mest::test {
namespace {

MatrixXd random_matrix(Index rows, Index columns, std::uint64_t seed) {
  return random_vector(rows * columns, -1, 1, seed).reshaped(rows, columns);
}

// The sums have a few hundred terms of about 1.
bool agree(const MatrixXd& actual, const MatrixXd& expected) {
  return difference(actual.reshaped(), expected.reshaped()) < 1e-12;
}

// Round the edges of a vector, a strip and a panel.
constexpr std::array<Index, 7> awkward_sizes{1, 7, 13, 16, 17, 97, 203};

}  // namespace

BOOST_AUTO_TEST_SUITE(algebra_test)

BOOST_AUTO_TEST_CASE(products_skip_only_zeros) {
  for (const Index size : awkward_sizes) {
    const MatrixXd full = random_matrix(size, size, size);
    const MatrixXd symmetric = full + full.transpose();
    const MatrixXd upper = full.triangularView<Eigen::Upper>();
    const MatrixXd diagonal = full.diagonal().asDiagonal();
    for (const MatrixXd& a : {full, upper, MatrixXd(upper.transpose()), diagonal}) {
      BOOST_TEST(agree(transposed_product(a, upper), a.transpose() * upper), size);
      BOOST_TEST(agree(congruent(a, symmetric), a.transpose() * symmetric * a), size);
    }
    const MatrixXd tall = random_matrix(300 + size, size, 1);
    BOOST_TEST(agree(gram_of(tall), tall.transpose() * tall), size);
  }
}

BOOST_AUTO_TEST_CASE(a_factor_solves_and_inverts_full_and_arrow_matrices) {
  for (const Index size : awkward_sizes) {
    const MatrixXd tall = random_matrix(3 * size, size, size);
    const MatrixXd identity = MatrixXd::Identity(size, size);
    const MatrixXd full = tall.transpose() * tall + identity;
    MatrixXd arrow = full;
    arrow.topLeftCorner(size - 1, size - 1) = full.diagonal().head(size - 1).asDiagonal();
    for (const MatrixXd& matrix : {full, arrow}) {
      const auto factor = Cholesky::of(matrix.triangularView<Eigen::Upper>());
      BOOST_TEST_REQUIRE(factor.has_value());
      const VectorXd x = random_vector(size, -1, 1, 2);
      BOOST_TEST(agree(factor->solve(matrix * x), x), size);
      BOOST_TEST(agree(matrix * factor->inverse(), identity), size);
      BOOST_TEST(agree(congruent(factor->inverse_root(), matrix), identity), size);
    }
    arrow(size - 1, size - 1) = -1;
    BOOST_TEST(!Cholesky::of(arrow).has_value());
  }
}

BOOST_AUTO_TEST_CASE(a_rough_gram_matrix_has_the_digits_of_a_float) {
  for (const Index size : awkward_sizes) {
    for (const Index rows : {8, 264, 528}) {
      const MatrixXd z = random_matrix(rows, size, size);
      const VectorXd weights = random_vector(rows, -1, 2, 3);
      MatrixXd gram = MatrixXd::Zero(size, size);
      kernels::active().gram(columns_of(z, size), weights.data(), rows, kernels::Precision::rough,
                             gram.data());
      mirror_upper(gram);
      const MatrixXd error = gram - z.transpose() * weights.asDiagonal() * z;
      // Each term is at most 2, with four roundings of 6e-8.
      BOOST_TEST(error.cwiseAbs().maxCoeff() < 5e-7 * real(rows), size << ", " << rows);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
