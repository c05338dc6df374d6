#pragma once

#include "framework/model/dense_model.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// An objective's loss on a few rows that Model::gather took at x. The coefficients are steps from
/// x, and there is no scale model.
class SubProblem {
 public:
  SubProblem(const Objective& whole, std::span<const double> x, Matrix gathered, Index rows,
             Options options)
      : model_(std::move(gathered), rows,
               whole.model().rounding(x.first(whole.coefficients()), whole.scale(x))),
        options_(std::move(options)),
        objective_(
            {.model = &model_, .loss = &whole.loss(), .joint_scale = whole.layout().scales > 0},
            options_) {
    objective_.set_scale(whole.scale(x));
  }

  Objective& objective() { return objective_; }

 private:
  DenseModel model_;
  Options options_;
  Objective objective_;
};

}  // namespace mest
