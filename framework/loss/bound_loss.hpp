#pragma once

#include <mest/loss.hpp>

#include <functional>
#include <span>
#include <vector>

namespace mest {

class Program;

struct LossValues {
  double rho;
  double psi;
  double psi_slope;
};

/// A loss at given values of its shapes, ready for blocks of rows.
class BoundLoss {
 public:
  BoundLoss(const Loss& loss, std::span<const double> shapes, double smoothing = 0,
            int shape_order = 0);

  [[nodiscard]] const Loss& loss() const { return loss_; }
  [[nodiscard]] std::span<const double> shapes() const;
  /// How many columns of a block the results take.
  [[nodiscard]] Index outputs() const;
  /// Of a row, roughly, in columns read.
  [[nodiscard]] Index cost() const;

  /// For up to a block of rows. `u` must be padded, and the results are padded with zeros.
  LossBlock evaluate(const double* u, Index count, double* outputs) const;
  /// The same at residuals / scale, for any number of rows. `visit` is told each block's first row.
  using Visitor = std::function<void(Index first, const LossBlock& block)>;
  void evaluate_all(std::span<const double> residuals, double scale, const Visitor& visit) const;
  [[nodiscard]] LossValues at(double u) const;

  /// The IRLS weight (psi(u) - psi(0)) / u, which is never negative, for an evaluated block.
  static void reweight(const LossBlock& block, double psi_at_zero, double* weights);

 private:
  const Loss& loss_;
  std::vector<double> parameters_;
  int shape_order_;
  const Program* program_ = nullptr;
  std::vector<double> bound_;
};

}  // namespace mest
