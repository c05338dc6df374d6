#include "framework/loss/definition.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/optimise.hpp"
#include "framework/loss/probing.hpp"
#include "framework/loss/stable_logs.hpp"

#include <algorithm>

namespace mest::detail {
namespace {

// Where the base cannot be 0, a power's derivatives can all share one exponential.
Expr with_exponentials(const Expr& rho, const Expr& positive) {
  return rewrite(rho, [&](const Expr& f, std::vector<Expr> x) {
    if (f.node().op == Op::power && x[0].node().hash == positive.node().hash)
      return exp(x[1] * x[2]);
    return rebuilt(f, std::move(x));
  });
}

// Rounds off a kink at 0 by mixing the loss at +a and -a, for a = sqrt(u^2 + width^2). That gives
// |u| -> a, and tends to any loss as the width goes to 0.
Expr smoothed_at_zero(const Expr& rho, const Traits& traits, const Expr& width) {
  const Expr u = input(0);
  const Expr a = sqrt(u * u + width * width);
  if (traits.piecewise_linear) {
    const Expr right = substitute(rho, 0, 1.0);
    const Expr left = substitute(rho, 0, -1.0);
    const Expr middle = substitute(rho, 0, 0.0);
    return middle + (0.5 * (right + left) - middle) * a + 0.5 * (right - left) * u;
  }
  Expr right = with_exponentials(substitute(rho, 0, a), a);
  if (traits.symmetric) return right;
  const Expr left = substitute(rho, 0, -a);
  return 0.5 * (right + left) + 0.5 * (right - left) * (u / a);
}

// In the order of LossBlock.
std::vector<Expr> with_derivatives(const Expr& rho, int shapes, int shape_order) {
  const Expr psi = derivative(rho, 0);
  std::vector<Expr> outputs{rho, psi, derivative(psi, 0)};
  if (shape_order < 1) return outputs;
  for (int j = 0; j < shapes; ++j) outputs.push_back(derivative(rho, 1 + j));
  if (shape_order < 2) return outputs;
  for (int j = 0; j < shapes; ++j) outputs.push_back(derivative(psi, 1 + j));
  for (int j = 0; j < shapes; ++j) {
    for (int k = 0; k <= j; ++k) outputs.push_back(derivative(outputs[3 + j], 1 + k));
  }
  return outputs;
}

}  // namespace

LossDefinition::LossDefinition(LossSpec spec) : spec_(std::move(spec)) {
  shape_names_.reserve(spec_.shapes.size());
  for (Shape& shape : spec_.shapes) shape.name = shape_names_.emplace_back(shape.name);
}

const Program& LossDefinition::rows(const Loss& loss, int shape_order, bool smoothed) const {
  Lazy& lazy = rows_.at(shape_order).at(smoothed ? 1 : 0);
  std::call_once(lazy.once, [&] {
    const auto shapes = static_cast<int>(spec_.shapes.size());
    const Expr width = input(1 + shapes);
    Expr rho = with_stable_logs(*spec_.rho, spec_.shapes);
    if (smoothed) {
      rho = has_kink_off_centre(loss) ? round_corners(rho, 0, width)
                                      : smoothed_at_zero(rho, spec_.traits, width);
    }
    lazy.program.emplace(fused(with_derivatives(rho, shapes, shape_order), 1), 1);
  });
  return *lazy.program;
}

bool LossDefinition::has_kink_off_centre(const Loss& loss) const {
  std::call_once(kink_sought_,
                 [&] { kink_off_centre_ = kink_off_centre(loss, loss.values()).has_value(); });
  return kink_off_centre_;
}

const Program& LossDefinition::log_normaliser() const {
  std::call_once(log_normaliser_.once, [&] {
    const auto shapes = static_cast<int>(spec_.shapes.size());
    log_normaliser_.program.emplace(with_derivatives(*spec_.log_normaliser, shapes, 2), 1);
  });
  return *log_normaliser_.program;
}

const LogNormaliser* LossDefinition::kept_normaliser(std::span<const double> shapes) const {
  return kept_.ready && std::ranges::equal(kept_.shapes, shapes) ? &kept_.normaliser : nullptr;
}

void LossDefinition::keep_normaliser(std::span<const double> shapes,
                                     const LogNormaliser& normaliser) const {
  if (kept_.ready) return;
  std::call_once(kept_.once, [&] {
    kept_.shapes.assign_range(shapes);
    kept_.normaliser = normaliser;
    kept_.ready = true;
  });
}

}  // namespace mest::detail
