#include "framework/kernels/selection.hpp"

#include "framework/kernels/kernels.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

namespace mest {
namespace {

struct Neighbours {
  double at_rank;
  double next;
};

// Quickselect, in which each partition is a branch-free vector filter.
Neighbours select(std::span<const double> values, bool magnitudes, Index rank) {
  const auto filter = kernels::active().filter;
  const auto buffer = std::make_unique_for_overwrite<double[]>(values.size());
  double* const data = buffer.get();
  Index size = filter(values, magnitudes, -infinity, infinity, data).kept;
  const auto keep = [&](double low, double high) {
    size = filter({data, data + size}, false, low, high, data).kept;
  };
  double next = infinity;
  if (rank >= size) return {infinity, infinity};
  for (std::uint64_t round = 0; size > 12; ++round) {
    const auto draw = [&](Index third) { return data[stratified<Index>(round, third, 3, size)]; };
    const double pivot =
        std::clamp(draw(0), std::min(draw(1), draw(2)), std::max(draw(1), draw(2)));
    const auto [below, equal] = filter({data, data + size}, false, pivot, pivot, nullptr);
    if (rank < below) {
      next = pivot;
      keep(-infinity, std::nextafter(pivot, -infinity));
      continue;
    }
    if (rank + 1 < below + equal) return {pivot, pivot};
    keep(std::nextafter(pivot, infinity), infinity);
    rank -= below + equal;
    if (rank < 0) return {pivot, size > 0 ? *std::min_element(data, data + size) : next};
  }
  std::sort(data, data + size);
  return {data[rank], rank + 1 < size ? data[rank + 1] : next};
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
