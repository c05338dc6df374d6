#pragma once

#include <mest/loss.hpp>

#include "framework/model/curve.hpp"

#include <functional>

namespace mest {

/// A scale for residuals. The smaller it is, the better the fit.
using ScaleRule = std::function<double(std::span<const double> residuals)>;

enum class Damping : std::uint8_t {
  by_effect,    ///< Each parameter by the largest effect that it has had (More, 1978).
  by_size,      ///< Each by its own size, which holds back one that has little effect as yet.
  by_size_firm  ///< The same, from short first steps.
};

struct CurveCandidate {
  Vector parameters;
  double scale = infinity;
  bool settled =
      false;  ///< It reached a point where every parameter matters and no step gains much.
};

/// Levenberg-Marquardt steps on the reweighted curve, with the scale following the residuals.
CurveCandidate marquardt(const Curve& curve, const RowSet& rows, const Vector& start,
                         const Loss& loss, const ScaleRule& rule, Damping damping, int most_steps);

}  // namespace mest
