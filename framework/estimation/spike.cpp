#include "framework/estimation/spike.hpp"

namespace mest {
namespace {

// Kish's effective number of rows, under the weights of IRLS.
double effective_rows(const Objective& objective, std::span<const double> x) {
  const kernels::Table& kernel = kernels::active();
  const Block weights(1);
  double sum = 0;
  double squares = 0;
  const auto add = [&](Index /*first*/, const LossBlock& block) {
    BoundLoss::reweight(block, 0, weights[0]);
    const Index padded = kernels::padded(std::ssize(block.u));
    sum += kernel.dot(weights[0], nullptr, padded);
    squares += kernel.dot(weights[0], weights[0], padded);
  };
  const Vector scales = objective.row_scales(x);
  const Vector u = view(objective.residuals())
                       .cwiseQuotient(scales.replicate(objective.rows() / scales.size(), 1));
  BoundLoss(objective.loss(), objective.shapes(x)).evaluate_all(span_of(u), 1, std::cref(add));
  return square(sum) / squares;
}

}  // namespace

bool Peak::is_spike_beside(const Peak& rival) const {
  const double sharper = curvature / rival.curvature;
  // Twice what the rows that are fitted exactly gain from the narrower peak.
  return rests_on_few_rows && sharper > 50 &&
         rival.objective - objective < real(coefficients) * std::log(sharper);
}

Peak peak_at(Objective& objective, std::span<const double> x) {
  Peak peak{.objective = objective.value(x), .coefficients = objective.coefficients()};
  const Moments& sums = objective.moments();
  peak.curvature = sums.psi_slope / square(objective.scale(x));
  const Traits& traits = objective.loss().traits();
  const double few = std::min(real(objective.rows()) / 4, 4 * real(peak.coefficients + 1));
  // Only a shape can narrow the peak and keep the tails. The curvature's own count is at hand.
  peak.rests_on_few_rows = !traits.convex && traits.symmetric && objective.layout().scales > 0 &&
                           !objective.layout().shapes.empty() &&
                           square(sums.psi_slope) < 2 * few * sums.psi_slope_squared &&
                           effective_rows(objective, x) < few;
  return peak;
}

}  // namespace mest
