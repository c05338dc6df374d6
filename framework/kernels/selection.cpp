#include "framework/kernels/selection.hpp"

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace mest {
namespace {

using kernels::Neighbours;

Neighbours select(std::span<const double> values, bool magnitudes, Index rank) {
  boost::container::small_vector<double, 1024> room(kernels::selection_room(std::ssize(values)),
                                                    boost::container::default_init);
  return kernels::active().select(values, magnitudes, rank, room.data());
}

// A sample says where the rank lies, so one read leaves a few per cent of the values to select in.
std::optional<Neighbours> select_in_bracket(std::span<const double> values, bool magnitudes,
                                            Index rank) {
  constexpr Index sample_size = 4096;
  constexpr Index margin = 140;  // Over four standard deviations of a rank in the sample.
  constexpr Index piece = 1024;
  constexpr Index job_size = 64 * piece;
  const Index size = std::ssize(values);
  std::vector<double> sample(sample_size);
  for (Index i = 0; i < sample_size; ++i) sample[i] = values[stratified(0, i, sample_size, size)];
  const Index centre = rank * sample_size / size;
  const double low =
      centre < margin ? -infinity : select(sample, magnitudes, centre - margin).at_rank;
  const double high = select(sample, magnitudes, centre + margin).at_rank;

  struct Part {
    Index below = 0;
    std::vector<double> kept;
  };
  std::vector<Part> parts((size + job_size - 1) / job_size);
  for_each_job(std::ssize(parts), [&](Index job) {
    std::array<double, piece> buffer{};
    for (Index i = job * job_size; i < std::min(size, (job + 1) * job_size); i += piece) {
      const auto [below, kept] = kernels::active().filter(
          values.subspan(i, std::min(piece, size - i)), magnitudes, low, high, buffer.data());
      parts[job].below += below;
      parts[job].kept.insert(parts[job].kept.end(), buffer.begin(), buffer.begin() + kept);
    }
  });
  sample.clear();
  for (Part& part : parts) {
    rank -= part.below;
    sample.insert(sample.end(), part.kept.begin(), part.kept.end());
    part = {};
  }
  if (rank < 0 || rank + 1 >= std::ssize(sample)) return std::nullopt;
  return select(sample, false, rank);
}

double quantile(std::span<const double> values, bool magnitudes, double share) {
  constexpr std::size_t worth_sampling = 30'000;
  const double position = std::clamp(share, 0.0, 1.0) * static_cast<double>(values.size() - 1);
  const auto rank = static_cast<Index>(position);
  std::optional<Neighbours> found;
  if (values.size() > worth_sampling) found = select_in_bracket(values, magnitudes, rank);
  if (!found) found = select(values, magnitudes, rank);
  const double fraction = position - static_cast<double>(rank);
  return fraction == 0 ? found->at_rank
                       : ((1 - fraction) * found->at_rank) + (fraction * found->next);
}

}  // namespace

double quantile_of(std::span<const double> values, double share) {
  return quantile(values, false, share);
}

double quantile_of_magnitudes(std::span<const double> values, double share) {
  return quantile(values, true, share);
}

Clump densest_clump(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const auto span = static_cast<std::size_t>(share * real(std::ssize(values)));
  std::size_t best = 0;
  for (std::size_t first = 1; first + span < values.size(); ++first) {
    if (values[first + span] - values[first] < values[best + span] - values[best]) best = first;
  }
  return {values[best + (span / 2)], values[best + span] - values[best]};
}

}  // namespace mest
