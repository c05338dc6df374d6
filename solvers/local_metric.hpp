#pragma once

#include <mest/solver.hpp>

#include "framework/linear_algebra.hpp"

namespace mest {

/// An evaluation's Hessian, made positive definite and factorised as R'R over the parameters that
/// are free to move. The others get a step of 0.
class LocalMetric {
 public:
  LocalMetric(const Problem& problem, std::span<const double> x, const Evaluation& at);

  [[nodiscard]] const std::vector<Index>& free() const { return free_; }
  [[nodiscard]] bool is_pooled() const { return diagonal_root_.size() > 0; }
  /// R'^-1 g, which has one entry for each free parameter, and R^-1 of such a vector.
  [[nodiscard]] Vector whiten_gradient(const Vector& gradient) const;
  [[nodiscard]] Vector unwhiten_step(Vector step) const;
  [[nodiscard]] Vector solve(const Vector& gradient) const {
    return unwhiten_step(whiten_gradient(gradient));
  }

 private:
  void factorise(const Problem& problem, const Evaluation& at);
  bool factorise(const Problem& problem, const Evaluation& at, double ridge);

  Index size_;
  std::vector<Index> free_;
  // R = [diag(diagonal_root_), coupling_; 0, factor_], since a pooled Hessian's first block is
  // taken to be diagonal.
  Vector diagonal_root_;
  Matrix coupling_;
  std::optional<Cholesky> factor_;
};

/// Whether a step whose squared decrement is this ends a search to within `rough` or, if that is
/// 0, whether the framework's test passes.
bool has_arrived(Problem& problem, std::span<const double> x, const Evaluation& at,
                 double squared_decrement, double rough);

}  // namespace mest
