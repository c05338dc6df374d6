#include "experiments/check_formula.hpp"

#include <mest/distribution.hpp>
#include <mest/error.hpp>

#include "framework/kernels/block.hpp"
#include "framework/loss/definition.hpp"
#include "framework/loss/normaliser.hpp"
#include "framework/loss/probing.hpp"
#include "framework/loss/quadrature.hpp"
#include "framework/loss/shape_scale.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

std::string where(const Loss& loss, std::span<const double> shapes) {
  std::string text;
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    text += fmt::format("{} {} = {:.4g}", j == 0 ? " with" : ",", loss.shapes()[j].name, shapes[j]);
  }
  return text;
}

// The columns of a LossBlock at shape order 2, for one row.
std::vector<double> outputs_at(const Loss& loss, double u, std::span<const double> shapes) {
  const BoundLoss bound(loss, shapes, 0, 2);
  const Block block(1 + bound.outputs());
  std::fill_n(block[0], kernels::lanes, u);
  bound.evaluate(block[0], 1, block[1]);
  std::vector<double> values;
  values.reserve(bound.outputs());
  for (Index j = 0; j < bound.outputs(); ++j) values.push_back(*block[1 + j]);
  return values;
}

// One side suffices, since the other may lie across a kink or a join.
bool matches(double slope, double below, double at, double above, double step) {
  const double slack = (1e-4 * std::abs(slope)) + (1e-13 * (1 + std::abs(at)) / step);
  const double left = (at - below) / step;
  const double right = (above - at) / step;
  return !std::isfinite(left + right) ||
         (slope >= std::min(left, right) - slack && slope <= std::max(left, right) + slack);
}

bool derivatives_hold(const Loss& loss, double u, std::vector<double> shapes) {
  const std::vector<double> at = outputs_at(loss, u, shapes);
  double step = 1e-6 * std::abs(u);
  std::vector<double> below = outputs_at(loss, u - step, shapes);
  std::vector<double> above = outputs_at(loss, u + step, shapes);
  const auto is_slope = [&](std::size_t slope, std::size_t of) {
    return matches(at[slope], below[of], at[of], above[of], step);
  };
  bool hold = is_slope(1, 0) && is_slope(2, 1);
  const std::size_t count = shapes.size();
  for (std::size_t j = 0; j < count; ++j) {
    if (!loss.is_estimated(j)) continue;
    const ShapeScale map(loss.shapes()[j]);
    const double value = shapes[j];
    step = 1e-6 * map.to_shape(map.from_shape(value)).slope;
    shapes[j] = value - step;
    below = outputs_at(loss, u, shapes);
    shapes[j] = value + step;
    above = outputs_at(loss, u, shapes);
    shapes[j] = value;
    hold &= is_slope(3 + j, 0) && is_slope(3 + count + j, 1);
    for (std::size_t k = 0; k <= j; ++k)
      hold &= is_slope(3 + (2 * count) + (j * (j + 1) / 2) + k, 3 + k);
  }
  return hold;
}

// Empty if a CDF or a quantile function that the loss gives in closed form agrees with its density.
std::string closed_form_fault(const Loss& loss) {
  const Distribution noise(loss);
  const BoundLoss bound(loss, loss.values());
  const double log_total = log_normaliser(loss, loss.values()).value;
  for (const double p : {0.001, 0.2, 0.7, 0.99}) {
    const double u = noise.quantile(p);
    const double mass = std::exp(integrate(bound, u, -1).log_mass() - log_total);
    if (!(std::abs(mass - p) < 1e-7))
      return fmt::format("the quantile for {} has {:.6g} below it", p, mass);
    if (!(std::abs(noise.cdf(u) - p) < 1e-7))
      return fmt::format("the CDF is wrong at u = {:.4g}", u);
  }
  return {};
}

}  // namespace

Finding check_values(const Loss& loss) {
  std::vector<double> points = probe_points();
  points.push_back(0);
  std::ranges::stable_sort(points, {}, [](double u) { return std::abs(u); });
  for (const std::vector<double>& shapes : probe_shapes(loss)) {
    const BoundLoss bound(loss, shapes);
    double highest = -HUGE_VAL;
    for (const double u : points) {
      const LossValues at = bound.at(u);
      // A loss that is already astronomical may overflow: its density is 0 either way.
      if (highest > 1e100 ||
          (std::isfinite(at.rho) && (u == 0 || std::isfinite(at.psi + at.psi_slope)))) {
        highest = std::max(highest, at.rho);
        continue;
      }
      return {"finite values", false,
              fmt::format(
                  "at u = {:.4g}{}, the loss is {:.4g} and its derivatives are {:.4g} and {:.4g}",
                  u, where(loss, shapes), at.rho, at.psi, at.psi_slope)};
    }
  }
  return {"finite values", true, "for u from -1000 to 1000"};
}

Finding check_derivatives(const Loss& loss) {
  for (const std::vector<double>& shapes : probe_shapes(loss)) {
    if (const std::optional<double> u = jump_in_value(loss, shapes)) {
      return {"derivatives", false,
              fmt::format("the loss jumps at u = {:.4g}{}", *u, where(loss, shapes))};
    }
    for (const double u : probe_points()) {
      if (std::abs(u) > 30 || derivatives_hold(loss, u, shapes)) continue;
      return {"derivatives", false,
              fmt::format("they differ from finite differences at u = {:.4g}{}", u,
                          where(loss, shapes))};
    }
  }
  return {"derivatives", true, "they match finite differences"};
}

Finding check_traits(const Loss& loss) {
  constexpr std::array<std::pair<std::string_view, bool Traits::*>, 5> traits{
      {{"convex", &Traits::convex},
       {"symmetric", &Traits::symmetric},
       {"smooth", &Traits::smooth},
       {"quadratic", &Traits::quadratic},
       {"piecewise_linear", &Traits::piecewise_linear}}};
  const Traits observed = observed_traits(loss);
  std::vector<std::string_view> held;
  for (const auto& [name, trait] : traits) {
    if (!(loss.traits().*trait)) continue;
    if (!(observed.*trait))
      return {"traits", false, fmt::format("it is declared {}, but is not", name)};
    held.push_back(name);
  }
  return {"traits", true,
          held.empty() ? "none is claimed" : fmt::format("{}", fmt::join(held, ", "))};
}

Finding check_density(const Loss& loss) {
  try {
    require_density(loss);
  } catch (const InputError& error) {
    return {"density", false, error.what()};
  }
  const bool closed_form = loss.definition().spec().log_normaliser.has_value();
  const std::vector<std::vector<double>> probes = probe_shapes(loss);
  for (const std::vector<double>& shapes : probes) {
    const double log_mass = log_normaliser_by_quadrature(loss, shapes).value;
    // Elsewhere in the shapes' range, the tails may be beyond the quadrature; the fit keeps out.
    if (!std::isfinite(log_mass) && shapes != probes.front()) continue;
    const double mass = std::exp(log_mass - log_normaliser(loss, shapes).value);
    if (std::abs(mass - 1) < 1e-8) continue;
    return {"density", false,
            fmt::format("with its log_normaliser it integrates to {:.9g}{}", mass,
                        where(loss, shapes))};
  }
  if (std::string fault = closed_form_fault(loss); !fault.empty())
    return {"density", false, std::move(fault)};
  return {"density", true,
          closed_form ? "it integrates to 1" : "it integrates, and is normalised by quadrature"};
}

}  // namespace mest
