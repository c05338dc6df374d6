// Filters and order statistics, with no branch on a value. Included once for each SIMD target.
#if defined(MEST_KERNELS_SELECTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_SELECTION_INL
#undef MEST_KERNELS_SELECTION_INL
#else
#define MEST_KERNELS_SELECTION_INL
#endif

#include "framework/kernels/algebra-inl.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

// For each mask of four lanes, the lanes that it keeps.
alignas(32) inline constexpr auto kept_lanes = [] {
  std::array<std::array<std::int64_t, 4>, 16> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned lane = 0, place = 0; lane < 4; ++lane) {
      if ((mask >> lane) % 2 == 1) table[mask][place++] = lane;
    }
  }
  return table;
}();

// On the wide targets, Highway 1.0's Compress copies its table to the stack at each call.
HWY_INLINE Vec compressed(Vec value, hn::Mask<Tag> keep) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  return Vec{_mm512_maskz_compress_pd(keep.raw, value.raw)};
#elif HWY_TARGET == HWY_AVX2
  std::uint8_t bits[8];
  hn::StoreMaskBits(tag, keep, bits);
  return hn::TableLookupLanes(value, hn::SetTableIndices(tag, kept_lanes[bits[0]].data()));
#else
  return hn::Compress(value, keep);
#endif
}

inline Filtered filter(std::span<const double> values, bool magnitudes, double low, double high,
                       double* out) {
  Filtered counts;
  Index i = 0;
  for (; i + width <= std::ssize(values); i += width) {
    const Vec value = magnitudes ? hn::Abs(load(&values[i])) : load(&values[i]);
    const auto within = hn::And(value >= all(low), value <= all(high));
    counts.below += static_cast<Index>(hn::CountTrue(tag, value < all(low)));
    store(compressed(value, within), out + counts.kept);
    counts.kept += static_cast<Index>(hn::CountTrue(tag, within));
  }
  for (; i < std::ssize(values); ++i) {
    const double value = magnitudes ? std::abs(values[i]) : values[i];
    counts.below += static_cast<Index>(value < low);
    out[counts.kept] = value;
    counts.kept += static_cast<Index>(value >= low) & static_cast<Index>(value <= high);
  }
  return counts;
}

inline constexpr Index few_vectors = 3;

// By counting the values below each one.
HWY_INLINE Neighbours select_among_few(double* data, Index size, Index rank) {
  Vec values[few_vectors];
  Vec below[few_vectors];
  for (Index v = 0; v < few_vectors; ++v) store(all(infinity), data + size + (v * width));
  for (Index v = 0; v < few_vectors; ++v) {
    values[v] = load(data + (v * width));
    below[v] = all(0);
  }
  for (Index i = 0; i < size; ++i) {
    for (Index v = 0; v < few_vectors; ++v)
      below[v] = below[v] + hn::IfThenElseZero(all(data[i]) < values[v], all(1));
  }
  double found[2];
  for (Index k = 0; k < 2; ++k) {
    Vec most = all(-infinity);
    for (Index v = 0; v < few_vectors; ++v)
      most = hn::IfThenElse(below[v] <= all(real(rank + k)), hn::Max(most, values[v]), most);
    found[k] = hn::GetLane(hn::MaxOfLanes(tag, most));
  }
  return {found[0], rank + 1 < size ? found[1] : infinity};
}

HWY_INLINE double choose_pivot(const double* data, Index size) {
  const std::uint64_t bits = scramble(size);
  double draws[3];
  for (unsigned k = 0; k < 3; ++k) draws[k] = data[(((bits >> (20 * k)) & 0xfffffU) * size) >> 20U];
  return std::clamp(draws[0], std::min(draws[1], draws[2]), std::max(draws[1], draws[2]));
}

// Quickselect. Each round leaves the lower values in place, moves the higher ones to the other
// half of the room, and drops those that equal the pivot.
inline Neighbours select(std::span<const double> values, bool magnitudes, Index rank,
                         double* room) {
  double* data = room;
  double* other = room + (selection_room(std::ssize(values)) / 2);
  Index size = filter(values, magnitudes, -infinity, infinity, data).kept;
  if (rank >= size) return {infinity, infinity};
  double beyond = infinity;
  while (size > few_vectors * width) {
    const double pivot = choose_pivot(data, size);
    store(all(pivot), data + size);
    Index lower = 0;
    Index higher = 0;
    for (Index i = 0; i < size; i += width) {
      const Vec value = load(data + i);
      store(compressed(value, value < all(pivot)), data + lower);
      store(compressed(value, value > all(pivot)), other + higher);
      lower += static_cast<Index>(hn::CountTrue(tag, value < all(pivot)));
      higher += static_cast<Index>(hn::CountTrue(tag, value > all(pivot)));
    }
    const Index rest = size - higher;
    if (rank >= lower && rank + 1 < rest) return {pivot, pivot};
    if (rank >= lower && rank < rest)
      return {pivot, higher > 0 ? *std::min_element(other, other + higher) : beyond};
    if (rank < lower) {
      beyond = pivot;
      size = lower;
    } else {
      std::swap(data, other);
      rank -= rest;
      size = higher;
    }
  }
  const auto [at_rank, next] = select_among_few(data, size, rank);
  return {at_rank, std::min(next, beyond)};
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
