#include <mest/distribution.hpp>

#include "framework/fail.hpp"
#include "framework/inference/staircase.hpp"
#include "framework/kernels/block.hpp"
#include "framework/loss/definition.hpp"
#include "framework/loss/normaliser.hpp"
#include "framework/loss/quadrature.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace mest {

struct Distribution::State {
  explicit State(Loss noise)
      : loss(std::move(noise)),
        bound(loss, loss.values()),
        log_total(log_normaliser(loss, loss.values()).value) {
    const LossSpec& spec = loss.definition().spec();
    if (spec.cdf) cdf.emplace(std::span(&*spec.cdf, 1), 1);
    if (spec.quantile) quantile.emplace(std::span(&*spec.quantile, 1), 1);
  }

  // The log of the mass beyond u on one side. The integral runs downhill, where it is the smaller.
  [[nodiscard]] double log_tail(double u, double sign) const {
    if (std::isinf(u) || std::isnan(u))
      return std::isnan(u) ? u : std::log(u * sign < 0 ? 1.0 : 0.0);
    const LossValues at = bound.at(u);
    const double downhill = (std::isfinite(at.rho) && at.psi != 0 ? at.psi : u) < 0 ? -1 : 1;
    const double beyond = std::min(integrate(bound, u, downhill).log_mass() - log_total, 0.0);
    return downhill == sign ? beyond : std::log(-std::expm1(beyond));
  }

  Loss loss;
  BoundLoss bound;
  double log_total;
  std::optional<Program> cdf;
  std::optional<Program> quantile;
  mutable std::once_flag staircase_built;
  mutable std::optional<Staircase> staircase;
};

namespace {

using kernels::block_rows;

std::vector<double> sample_by_inversion(const Program& quantile, std::span<const double> shapes,
                                        Index count, std::uint64_t seed) {
  std::vector<double> draws(count);
  const std::vector<double> bound = quantile.bind(shapes);
  const Block block(2);
  for (Index first = 0; first < count; first += block_rows) {
    for (Index i = 0; i < block_rows; ++i) block[0][i] = uniform(seed, first + i);
    quantile.run(bound, block[0], block[1], block_rows);
    std::copy_n(block[1], std::min(block_rows, count - first), &draws[first]);
  }
  return draws;
}

}  // namespace

Distribution::Distribution(const Loss& loss) {
  if (loss.traits().robust) fail("{} is a robust loss, which claims no density", loss.name());
  require_density(loss);
  state_ = std::make_shared<const State>(loss);
}

double Distribution::log_density(double u) const {
  const double rho = std::isinf(u) ? infinity : state_->bound.at(u).rho;
  return std::isnan(rho) && !std::isnan(u) ? -infinity : -rho - state_->log_total;
}

double Distribution::density(double u) const { return std::exp(log_density(u)); }

double Distribution::cdf(double u) const {
  if (state_->cdf) return state_->cdf->at({&u, 1}, state_->loss.values())[0];
  return std::exp(state_->log_tail(u, -1));
}

double Distribution::upper_tail(double u) const {
  return state_->loss.traits().symmetric ? cdf(-u) : std::exp(state_->log_tail(u, 1));
}

double Distribution::quantile(double p) const {
  if (!(p >= 0 && p <= 1)) fail("a probability must be from 0 to 1, and this is {}", p);
  const double sign = p < 0.5 ? -1 : 1;
  if (p == 0 || p == 1) return sign * infinity;
  if (state_->quantile) return state_->quantile->at({&p, 1}, state_->loss.values())[0];
  if (p == 0.5 && state_->loss.traits().symmetric) return 0;
  // Rising in v = asinh(u), and finite, as the root finder needs.
  const auto excess = [&, log_p = std::log(std::min(p, 1 - p))](double v) {
    return sign * std::min(log_p - state_->log_tail(std::sinh(v), sign), 1e6);
  };
  constexpr double widest = 330;  // The quadrature's own reach.
  double low = -1;
  double high = 1;
  while (excess(low) > 0) {
    if (low == -widest) return -infinity;
    high = std::exchange(low, std::max(2 * low, -widest));
  }
  while (excess(high) < 0) {
    if (high == widest) return infinity;
    low = std::exchange(high, std::min(2 * high, widest));
  }
  std::uintmax_t steps = 200;
  const auto narrow = [](double a, double b) {
    return b - a <= (4 * epsilon * std::abs(a)) + 1e-20;
  };
  const auto [from, to] = boost::math::tools::toms748_solve(excess, low, high, narrow, steps);
  return std::sinh((from + to) / 2);
}

std::vector<double> Distribution::sample(Index count, std::uint64_t seed) const {
  if (count < 0) fail("the number of draws is {} but must not be negative", count);
  if (state_->quantile)
    return sample_by_inversion(*state_->quantile, state_->loss.values(), count, seed);
  std::call_once(state_->staircase_built, [&] { state_->staircase.emplace(state_->bound); });
  return state_->staircase->sample(count, seed);
}

}  // namespace mest
