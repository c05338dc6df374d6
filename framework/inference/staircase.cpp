#include "framework/inference/staircase.hpp"

#include "framework/kernels/block.hpp"
#include "framework/loss/quadrature.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <algorithm>
#include <cmath>

namespace mest {

using kernels::block_rows;

Staircase::Staircase(const BoundLoss& loss) : loss_(loss) {
  constexpr double headroom = 0.1;  // For the integrand between the nodes at which it was seen.
  const std::array lines{integrate(loss, 0, -1), integrate(loss, 0, 1)};
  const double offset = std::min(lines[0].offset, lines[1].offset);
  double area = 0;
  for (const int side : {0, 1}) {
    for (const Panel& panel : lines.at(side).panels) {
      const double log_height = std::log(panel.peak) - lines.at(side).offset + headroom;
      stairs_.push_back({panel.from, panel.to, (2.0 * side) - 1, log_height});
      areas_.push_back(area += std::exp(log_height + offset) * (panel.to - panel.from));
    }
  }
  for (Index k = 0; k < parts; ++k) {
    const auto first = std::ranges::lower_bound(areas_, area * (real(k) / parts));
    first_stairs_.push_back(first - areas_.begin());
  }
}

const Staircase::Stair& Staircase::stair_at(double share) const {
  Index k = first_stairs_[static_cast<Index>(share * parts)];
  while (areas_[k] < areas_.back() * share) ++k;
  return stairs_[k];
}

std::vector<double> Staircase::sample(Index count, std::uint64_t seed) const {
  constexpr Index batch = std::min<Index>(64, block_rows);  // So that a small sample wastes little.
  std::vector<double> draws(count + batch);
  Index kept = 0;
  const Block block(2 + loss_.outputs());
  for (std::uint64_t counter = 0; kept < count;) {
    for (Index i = 0; i < batch; ++i) {
      const Stair& stair = stair_at(uniform(seed, counter++));
      const double t = stair.from + ((stair.to - stair.from) * uniform(seed, counter++));
      block[0][i] = stair.sign * std::exp(t);
      block[1][i] = t - stair.log_height - std::log(uniform(seed, counter++));
    }
    const double* rho = loss_.evaluate(block[0], batch, block[2]).rho();
    for (Index i = 0; i < batch; ++i) {
      draws[kept] = block[0][i];
      kept += static_cast<Index>(rho[i] < block[1][i]);
    }
  }
  draws.resize(count);
  return draws;
}

}  // namespace mest
