#include "experiments/report/residuals.hpp"

#include <mest/losses/gaussian.hpp>

#include <algorithm>
#include <cmath>

namespace mest::reporting {

Residuals::Residuals(const Fit& fit) : raw(fit.residuals()) {
  if (!fit.converged() || fit.scale() == 0) return;
  const std::vector<double> scales = fit.scales();
  standardised.resize(raw.size());
  for (std::size_t i = 0; i < raw.size(); ++i) standardised[i] = raw[i] / scales[i];
  const std::vector<double> sample = sorted_sample(scales);
  typical_scale = sample[sample.size() / 2];
  uneven = range_of(scales).width() > 0;
}

Distribution expected_noise(const Fit& fit) {
  return Distribution(fit.loss().traits().robust ? Loss(Gaussian{}) : fit.fitted_loss());
}

std::string noise_name(const Fit& fit) {
  return fit.loss().traits().robust ? "gaussian" : fit.loss().name();
}

std::vector<Index> farthest(Values values, Index count) {
  const auto farther = [&](Index i, Index j) { return std::abs(values[i]) > std::abs(values[j]); };
  std::vector<Index> found;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i]) || (std::ssize(found) == count && !farther(i, found.back())))
      continue;
    found.insert(std::ranges::upper_bound(found, i, farther), i);
    if (std::ssize(found) > count) found.pop_back();
  }
  return found;
}

}  // namespace mest::reporting
