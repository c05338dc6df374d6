#include "framework/estimation/s_scale.hpp"

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/kernels/selection.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mest {
namespace {

constexpr double cutoff = 1.54764;

struct UnitBisquare {
  static constexpr auto name = "unit_bisquare";
  static constexpr Traits traits{.symmetric = true, .robust = true};

  Expr operator()(const Expr& u) const {
    const Expr v = u * u * (1 / (cutoff * cutoff));
    return ifelse(v < 1.0, v * (3.0 + v * (v - 3.0)), 1.0);
  }
};

}  // namespace

const Loss& s_loss() {
  static const Loss loss = UnitBisquare{};
  return loss;
}

double s_scale(std::span<const double> residuals, double share, double least, double tolerance) {
  static const BoundLoss loss(s_loss(), {});
  const Index rows = std::ssize(residuals);
  const double middle = quantile_of_magnitudes(residuals, 1 - share);
  if (!(middle > least) || middle == infinity) return middle == infinity ? infinity : 0;
  const auto excess = [&](double log_scale) {
    std::array<double, 2> sums{};
    const auto chunk = [&](Index first, Index last, double* out) {
      const auto add = [&](Index /*first*/, const LossBlock& block) {
        const Index padded = kernels::padded(std::ssize(block.u));
        out[0] += kernels::active().dot(block.rho(), nullptr, padded);
        out[1] += kernels::active().dot(block.psi(), block.u.data(), padded);
      };
      loss.evaluate_all(residuals.subspan(first, last - first), std::exp(log_scale),
                        std::cref(add));
    };
    sum_over_rows(rows, 16, sums, std::cref(chunk));
    return std::pair{sums[0] - (share * real(rows)), sums[1]};
  };
  // Newton's method in the log of the scale, kept within what is known to bracket the root.
  double log_scale = std::log(middle / 0.6745);
  double low = -infinity;
  double high = infinity;
  for (int steps = 0; steps < 200; ++steps) {
    const auto [value, fall] = excess(log_scale);
    (value > 0 ? low : high) = log_scale;
    const double step = value == 0 ? 0 : std::clamp(value / fall, -1.0, 1.0);
    log_scale += step;
    if (square(step) <= tolerance || high - low <= tolerance) break;
    if (!(log_scale > low && log_scale < high)) log_scale = (low + high) / 2;
    if (std::exp(log_scale) < least) return 0;
  }
  return std::exp(log_scale);
}

}  // namespace mest
