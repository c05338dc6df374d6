// The bridge to Ceres Solver, both ways. A program that includes this links Ceres::ceres itself.
//
// To give a ceres::Problem the noise that mest has learned from its residuals:
//
//     const mest::Penalty noise(fit.fitted_loss(), fit.scale());
//     problem.AddResidualBlock(cost, new mest::CeresLoss(noise), x);           // symmetric noise
//     problem.AddResidualBlock(new mest::CeresCost(cost, noise), nullptr, x);  // any noise
#pragma once

#include <mest/error.hpp>
#include <mest/loss.hpp>
#include <mest/penalty.hpp>

#include <ceres/cost_function.h>
#include <ceres/loss_function.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

namespace mest {

/// A symmetric loss as a ceres::LossFunction. Like any of those, it sees the norm of a block's
/// residuals. Throws InputError if the loss is skewed.
class CeresLoss final : public ceres::LossFunction {
 public:
  explicit CeresLoss(Penalty penalty) : penalty_(std::move(penalty)) {
    if (!penalty_.is_symmetric()) {
      throw InputError(
          "a ceres::LossFunction never sees a residual's sign, so a skewed loss needs "
          "mest::CeresCost");
    }
  }

  void Evaluate(double squared_norm, double out[3]) const override {
    std::ranges::copy(penalty_.of_square(squared_norm), out);
  }

 private:
  Penalty penalty_;
};

/// A cost function, which this owns, with a loss applied to each of its residuals. They must have
/// the sign that the loss expects: observed minus predicted, for a fit's noise model.
class CeresCost final : public ceres::CostFunction {
 public:
  CeresCost(ceres::CostFunction* cost, Penalty penalty)
      : cost_(cost), penalty_(std::move(penalty)) {
    if (!cost_) throw InputError("the cost function to wrap is null");
    set_num_residuals(cost_->num_residuals());
    *mutable_parameter_block_sizes() = cost_->parameter_block_sizes();
  }

  bool Evaluate(const double* const* parameters, double* residuals,
                double** jacobians) const override {
    if (!cost_->Evaluate(parameters, residuals, jacobians)) return false;
    for (Index i = 0; i < num_residuals(); ++i) {
      const auto root = penalty_.signed_root(residuals[i]);
      if (!root) return false;
      residuals[i] = root->value;
      for (std::size_t k = 0; jacobians != nullptr && k < parameter_block_sizes().size(); ++k) {
        const Index size = parameter_block_sizes()[k];
        for (Index j = 0; jacobians[k] != nullptr && j < size; ++j)
          jacobians[k][(i * size) + j] *= root->slope;
      }
    }
    return true;
  }

 private:
  std::unique_ptr<ceres::CostFunction> cost_;
  Penalty penalty_;
};

/// A ceres::LossFunction L as the robust loss rho(u) = L(u^2) / 2. Its parameter is then in units
/// of the scale that mest estimates; set Options::scale to 1 to keep it in the units of the
/// response.
inline Loss from_ceres(std::shared_ptr<const ceres::LossFunction> function,
                       std::string name = "ceres_loss") {
  struct Adapter final : BlockLoss {
    std::shared_ptr<const ceres::LossFunction> function;

    void evaluate(const LossBlock& block) const override {
      for (std::size_t i = 0; i < block.u.size(); ++i) {
        const double u = block.u[i];
        std::array<double, 3> values{};
        function->Evaluate(u * u, values.data());
        block.rho()[i] = values[0] / 2;
        block.psi()[i] = values[1] * u;
        block.psi_slope()[i] = values[1] + (2 * values[2] * u * u);
      }
    }
  };
  if (!function) throw InputError("the ceres::LossFunction is null");
  auto adapter = std::make_shared<Adapter>();
  adapter->function = std::move(function);
  LossSpec spec;
  spec.name = std::move(name);
  spec.traits.robust = true;
  spec.block = std::move(adapter);
  return with_observed_traits(std::move(spec));
}

}  // namespace mest
