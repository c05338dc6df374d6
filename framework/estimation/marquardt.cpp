#include "framework/estimation/marquardt.hpp"

#include "framework/problem/objective.hpp"

namespace mest {
namespace {

// A curve in its own parameters.
class RawCurve final : public Model {
 public:
  RawCurve(const Curve& curve, const RowSet& rows)
      : curve_(curve), rows_(rows), identity_(Matrix::Identity(curve.size(), curve.size())) {}

  [[nodiscard]] Index rows() const override { return rows_.size; }
  [[nodiscard]] Index size() const override { return curve_.size(); }
  [[nodiscard]] Vector prepare(std::span<const double> x) const override {
    return view(std::span<const double>(curve_.bind(view(x))));
  }
  void load(const Vector& prepared, kernels::Rows rows, double* out) const override {
    curve_.load(span_of(prepared), rows_, rows, true, out);
  }
  [[nodiscard]] const Matrix& whitening() const override { return identity_; }
  [[nodiscard]] double rounding(std::span<const double> /*x*/, double /*spread*/) const override {
    return 0;
  }
  [[nodiscard]] double exactness(std::span<const double> /*x*/) const override { return 0; }

 private:
  const Curve& curve_;
  const RowSet& rows_;
  Matrix identity_;
};

// Whether the undamped step would gain almost nothing.
bool is_near(const Matrix& hessian, const Evaluation& here, double rows) {
  Matrix ridged = hessian;
  ridged.diagonal() = (1 + 1e-14) * hessian.diagonal().array() + 1e-300;
  const auto factor = Cholesky::of(std::move(ridged));
  return factor && factor->forward(view(here.gradient)).squaredNorm() < 1e-5 * rows;
}

bool every_parameter_matters(const Matrix& hessian, const Vector& parameters, double rows) {
  // By an effect of more than a millionth of the scale, when it changes by its own size.
  return ((hessian.diagonal().array() * parameters.array().square() > 1e-12 * rows) ||
          parameters.array() == 0)
      .all();
}

}  // namespace

CurveCandidate marquardt(const Curve& curve, const RowSet& rows, const Vector& start,
                         const Loss& loss, const ScaleRule& rule, Damping damping, int most_steps) {
  const RawCurve model(curve, rows);
  const Options options;
  Objective objective({.model = &model, .loss = &loss}, options);
  const Index size = curve.size();
  CurveCandidate best{start};
  Vector& x = best.parameters;
  if (objective.evaluate(span_of(x), Curvature::none).objective == infinity) return best;
  best.scale = rule(objective.residuals());

  double scale = best.scale;
  double strength = damping == Damping::by_size_firm ? 1 : 1e-3;
  double growth = 2;
  Vector weights = Vector::Zero(size);
  std::optional<Evaluation> here;
  for (int steps = 0; steps < most_steps && best.scale > 0 && strength < 1e20; ++steps) {
    if (!here) {
      objective.set_scale(scale);
      here = objective.evaluate(span_of(x), Curvature::reweighted);
    }
    const Matrix hessian = Eigen::Map<const Matrix>(here->hessian.data(), size, size);
    if (is_near(hessian, *here, real(rows.size) * square(best.scale / scale))) {
      best.settled = every_parameter_matters(hessian, x, real(rows.size));
      break;
    }
    if (damping == Damping::by_effect) {
      weights = weights.cwiseMax(hessian.diagonal() * square(scale));
    } else {
      const Vector sizes =
          (x.array() == 0).select(1, x.array().square().max(1e-4 * start.array().square()));
      weights = hessian.diagonal().cwiseProduct(sizes).maxCoeff() * square(scale) / sizes.array();
    }
    Matrix damped = hessian;
    damped.diagonal().array() +=
        strength * (weights.array() > 0).select(weights.array() / square(scale), 1);
    const auto factor = Cholesky::of(std::move(damped));
    double ratio = 0;
    Vector step;
    if (factor) {
      step = -factor->solve(view(here->gradient));
      const double predicted =
          view(here->gradient).dot(step) + (step.dot(times(hessian, step)) / 2);
      const Vector trial = x + step;
      if (trial == x) break;
      ratio =
          objective_change(*here, objective.evaluate(span_of(trial), Curvature::reweighted), step) /
          predicted;
    }
    // The damping follows Nielsen (1999). A step out of the curve's domain is just a bad step.
    if (!(ratio > 1e-3)) {
      strength *= std::exchange(growth, 2 * growth);
      continue;
    }
    strength *= std::max(0.2, 1 - std::pow((2 * ratio) - 1, 3));
    growth = 2;
    x += step;
    here = objective.evaluate(span_of(x), Curvature::none);
    best.scale = rule(objective.residuals());
    if (std::abs(best.scale / scale - 1) > 0.1) {
      scale = best.scale;
      here.reset();
    }
  }
  best.settled |= best.scale == 0;
  return best;
}

}  // namespace mest
