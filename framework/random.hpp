// Random numbers as a pure function of a counter, so that they depend on no order of evaluation.
#pragma once

#include <cstdint>

namespace mest {

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t scramble(std::uint64_t stream, std::uint64_t counter) {
  return scramble(scramble(stream) + (counter * 0x9e3779b97f4a7c15U));
}

/// Uniform on the open interval (0, 1).
constexpr double uniform(std::uint64_t stream, std::uint64_t counter) {
  return (static_cast<double>(scramble(stream, counter) >> 12U) + 0.5) * 0x1p-52;
}

/// A draw from the `part`th of `parts` equal stretches of [0, total), for total >= parts. Files
/// come sorted or periodic, so a sample takes neither the first rows nor evenly spaced ones.
template <class Integer>
constexpr Integer stratified(std::uint64_t stream, Integer part, Integer parts, Integer total) {
  // Doubles divide several times as fast as integers.
  const auto start = [&](Integer k) {
    return static_cast<Integer>(static_cast<double>(k * total) / static_cast<double>(parts));
  };
  const Integer first = start(part);
  const Integer length = start(part + 1) - first;
  return first + static_cast<Integer>(uniform(stream, part) * static_cast<double>(length));
}

}  // namespace mest
