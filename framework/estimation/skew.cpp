#include "framework/estimation/skew.hpp"

#include <algorithm>

namespace mest {
namespace {

constexpr double slight_skew = 1.1;  // As it is mapped.

}  // namespace

void try_mirrored_skew(const Objective& objective, Search& search,
                       const std::vector<double>& neutral) {
  if (objective.loss().traits().symmetric || search.interior_maxima().size() != 1) return;
  for (Index j = objective.layout().first_shape(); j < objective.size(); ++j) {
    const double skew = search.best().x[j] - neutral[j];
    if (std::abs(skew) > slight_skew) continue;
    std::vector<double> x = neutral;
    x[j] = std::clamp(x[j] - std::copysign(1.5, skew), objective.lower_bounds()[j],
                      objective.upper_bounds()[j]);
    search.try_from(std::move(x));
  }
}

std::vector<double> leaning(Objective& objective, std::vector<double> x) {
  const auto tilt = [&] {
    const BoundLoss loss(objective.loss(), objective.shapes(x));
    return loss.at(-2).rho - loss.at(2).rho;
  };
  if (objective.loss().traits().symmetric || objective.layout().shapes.size() != 1 || tilt() != 0)
    return x;
  objective.evaluate(x, Curvature::none);
  const auto u = (view(objective.residuals()).array() / objective.scale(x)).max(-4).min(4);
  const double skew = (u - u.mean()).cube().sum();
  const double neutral = x.back();
  for (const double move : {0.7, -0.7}) {
    x.back() = std::clamp(neutral + move, objective.lower_bounds().back(),
                          objective.upper_bounds().back());
    if (tilt() * skew >= 0) break;
  }
  return x;
}

bool is_clearly_skewed(const Objective& objective, const Search& search,
                       const std::vector<double>& neutral) {
  return objective.rows() > 2000 && objective.layout().shapes.size() == 1 &&
         std::abs(search.best().x.back() - neutral.back()) > slight_skew;
}

}  // namespace mest
