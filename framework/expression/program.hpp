#pragma once

#include <mest/expr.hpp>

#include "framework/kernels/kernels.hpp"

#include <span>
#include <vector>

namespace mest {

/// Expressions compiled for blocks of rows. The first `varying` inputs have a value for each row.
/// The others are parameters, and whatever depends on them alone is computed once, by bind().
class Program {
 public:
  Program(std::span<const Expr> outputs, int varying);

  /// The values that all rows share, in the form that run() takes.
  [[nodiscard]] std::vector<double> bind(std::span<const double> parameters) const;

  /// Inputs and outputs are the columns of a block.
  void run(std::span<const double> bound, const double* inputs, double* outputs, Index count,
           kernels::Maths maths = kernels::Maths::vector) const;

  /// The outputs for a single row.
  [[nodiscard]] std::vector<double> at(std::span<const double> row,
                                       std::span<const double> parameters) const;

  [[nodiscard]] Index outputs() const { return outputs_; }
  /// Of a row, roughly, in columns read.
  [[nodiscard]] Index cost() const { return cost_; }

 private:
  struct SharedStep {
    Op op;
    double value;
    std::array<Index, 3> operands;
  };

  void assign_temporaries();
  template <class Real>
  [[nodiscard]] std::vector<Real> bind_in(std::span<const double> parameters) const;

  int varying_;
  Index outputs_;
  Index temporaries_ = 0;
  Index cost_ = 0;
  std::vector<SharedStep> shared_;
  std::vector<kernels::Instruction> instructions_;
};

}  // namespace mest
