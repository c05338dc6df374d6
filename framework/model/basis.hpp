// Orthonormalises the columns of a design. That settles the rank, solves least squares, and gives
// every solver coordinates x in which the columns Z satisfy Z'Z = n I.
#pragma once

#include "framework/linear_algebra.hpp"
#include "framework/model/design.hpp"

#include <optional>
#include <vector>

namespace mest {

struct Basis {
  /// The columns that are not aliased with earlier ones. All below is of these alone.
  std::vector<Index> kept;
  /// Upper triangular: from x to the coefficients of the packed columns.
  Matrix whitening;
  /// Its first row for the columns as they were before centring, if there is an intercept.
  Vector intercept_row;
  /// The root mean square of each packed column, and then of the response.
  Vector norms;

  Vector least_squares;  ///< As x.
  /// For the uncentred columns, which may be known to more digits than x can carry.
  Vector least_squares_coefficients;
  std::optional<double> residual_sum_of_squares;  ///< Where it was found in extended precision.
  double inflation = 1;                           ///< The worst variance inflation factor.

  /// Whether wild rows took no part in all this and then, if x can hold it, least squares with
  /// them.
  bool leaves_out_rows = false;
  std::optional<Vector> through_wild_rows = {};
};

double worst_inflation(const Basis& basis);

/// Past this inflation the normal equations in doubles keep fewer than 12 digits.
inline constexpr double ill_conditioned = 1e4;

/// What rests on a basis, and so how accurate it must be. The rank is the same for all.
enum class BasisUse : std::uint8_t {
  steering,    ///< Z'Z = n I and least squares need hold only to a few digits.
  covariance,  ///< Z'Z = n I holds to 12 digits.
  estimates,   ///< So does each coefficient of least squares, however small.
};

/// Nothing, if the data hold a value that is not finite or whose square is not.
std::optional<Basis> orthonormalise(const Design& design, BasisUse use = BasisUse::estimates);

/// The same from a Gram matrix and a factorisation of 32 digits, at about ten times the cost.
std::optional<Basis> orthonormalise_precisely(const Design& design);

}  // namespace mest
