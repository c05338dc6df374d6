// Sums rho(u) + log(scale) and its derivatives over the rows, by the chain rule through u.
#pragma once

#include <mest/solver.hpp>

#include "framework/problem/pass.hpp"

#include <functional>
#include <vector>

namespace mest {

/// The parameters in order: the coefficients, those of the log scale, and the estimated shapes.
struct Layout {
  Index coefficients = 0;
  Index scales = 0;
  std::vector<Index> shapes;  ///< Each one's place among the loss's shapes.

  [[nodiscard]] Index first_shape() const { return coefficients + scales; }
  [[nodiscard]] Index size() const { return first_shape() + std::ssize(shapes); }
};

/// Whether every row has its own second derivative.
constexpr bool is_hessian(Curvature curvature) {
  return curvature == Curvature::exact || curvature == Curvature::rough;
}

struct Moments {
  double rho = 0;
  double psi_squared = 0;
  double psi_slope = 0;
  double psi_u = 0;
  double psi_slope_squared = 0;
  double weight = 0;  ///< Of IRLS, with Curvature::reweighted.
};

/// With respect to the unwhitened columns and the shapes themselves, and without the normaliser.
struct Derivatives {
  Moments sums;
  /// The gradient and then, but for Curvature::none, the Hessian's columns past the coefficients'.
  Matrix border;
  /// The coefficients' block of the Hessian, unless the curvature is none or pooled.
  Matrix gram;
  /// What a nonlinear model adds to the exact Hessian, for Model::whiten_second.
  Vector second;
};

using BlockVisitor = std::function<void(const RowBlock&)>;

/// What a pass writes for each row.
struct RowMemory {
  double* residuals;
  /// The forecasts of Curvature::primal_dual, which also reads them. They are padded.
  double* intercepts;
  double* slopes;
};

/// Also shows each block to `visit` if there is one. The precision is that of the Gram matrix.
Derivatives sum_derivatives(const Point& point, const Layout& layout, Curvature curvature,
                            kernels::Precision precision, const RowMemory& memory,
                            const BlockVisitor& visit);

}  // namespace mest
