// The law of u under a noise model, from its formula alone:
//
//     const mest::Distribution noise(fit.fitted_loss());
//     const double worst_in_100 = fit.scale() * noise.quantile(0.99);
#pragma once

#include <mest/loss.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace mest {

class Distribution {
 public:
  /// At the loss's values(). Throws InputError for a robust loss, or one that does not integrate.
  explicit Distribution(const Loss& loss);

  [[nodiscard]] double log_density(double u) const;
  [[nodiscard]] double density(double u) const;
  [[nodiscard]] double cdf(double u) const;
  /// 1 - cdf(u), with no cancellation.
  [[nodiscard]] double upper_tail(double u) const;
  [[nodiscard]] double quantile(double p) const;
  /// Independent draws, which depend on the seed alone.
  [[nodiscard]] std::vector<double> sample(Index count, std::uint64_t seed) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace mest
