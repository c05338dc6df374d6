#include "framework/loss/normaliser.hpp"

#include "framework/fail.hpp"
#include "framework/loss/definition.hpp"
#include "framework/loss/quadrature.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

LogNormaliser in_closed_form(const Program& program, std::span<const double> shapes) {
  const double unused = 0;
  const std::vector<double> values = program.at({&unused, 1}, shapes);
  const auto gradient = values.begin() + 3;
  const Index count = std::ssize(shapes);
  return {values[0], {gradient, gradient + count}, {gradient + (2 * count), values.end()}};
}

}  // namespace

double LogNormaliser::second(Index j, Index k) const {
  return hessian[(std::max(j, k) * (std::max(j, k) + 1) / 2) + std::min(j, k)];
}

LogNormaliser log_normaliser(const Loss& loss, std::span<const double> shapes) {
  if (loss.traits().robust) return {};
  const detail::LossDefinition& definition = loss.definition();
  if (const LogNormaliser* kept = definition.kept_normaliser(shapes)) return *kept;
  LogNormaliser found = definition.spec().log_normaliser
                            ? in_closed_form(definition.log_normaliser(), shapes)
                            : log_normaliser_by_quadrature(loss, shapes);
  definition.keep_normaliser(shapes, found);
  return found;
}

LogNormaliser log_normaliser_by_quadrature(const Loss& loss, std::span<const double> shapes) {
  const BoundLoss bound(loss, shapes, 0, 2);
  const HalfLine right = integrate(bound, 0, 1);
  const HalfLine left = loss.traits().symmetric ? right : integrate(bound, 0, -1);
  const double offset = std::min(left.offset, right.offset);
  const auto integral = [&](std::size_t k) {
    return (std::exp(offset - left.offset) * left.integrals[k]) +
           (std::exp(offset - right.offset) * right.integrals[k]);
  };
  const double mass = integral(0);
  LogNormaliser normaliser;
  normaliser.value = left.converges && right.converges ? std::log(mass) - offset : infinity;
  std::size_t next = 1;
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    normaliser.gradient.push_back(-integral(next++) / mass);
  }
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      normaliser.hessian.push_back((integral(next++) / mass) -
                                   (normaliser.gradient[j] * normaliser.gradient[k]));
    }
  }
  return normaliser;
}

void require_density(const Loss& loss) {
  if (std::isfinite(log_normaliser(loss, loss.values()).value)) return;
  const BoundLoss bound(loss, loss.values());
  for (const double sign : {1.0, -1.0}) {
    if (integrate(bound, 0, sign).converges) continue;
    fail(
        "the density of `{}` does not integrate: as u goes to {}infinity, the loss must grow "
        "faster than log|u|. A loss that is no density can be fitted as a robust loss.",
        loss.label(), sign > 0 ? "+" : "-");
  }
  fail("`{}` is no density: its loss or its normaliser has no finite value", loss.label());
}

}  // namespace mest
