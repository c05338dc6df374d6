#include "experiments/report/axis.hpp"

#include "experiments/report/text.hpp"
#include "framework/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mest::reporting {
namespace {

constexpr double usual_margin = 0.04;

// The smallest of 1, 2 and 5 times a power of ten that is no less than this.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

}  // namespace

Range& Range::include(double value) {
  // Nearly every value lies within, so that is tested first.
  if ((value >= low && value <= high) || !std::isfinite(value)) return *this;
  *this = {std::min(low, value), std::max(high, value)};
  return *this;
}

Range& Range::include(Values values) {
  for (const double value : values) include(value);
  return *this;
}

Range range_of(Values values) { return Range{}.include(values); }

std::vector<double> sorted_sample(Values values) {
  std::vector<double> sample;
  std::ranges::copy_if(values, std::back_inserter(sample),
                       [](double v) { return std::isfinite(v); });
  const Index count = std::min<Index>(std::ssize(sample), 5000);
  for (Index k = 0; k < count; ++k) sample[k] = sample[stratified(0, k, count, std::ssize(sample))];
  sample.resize(count);
  std::ranges::sort(sample);
  return sample;
}

Range readable_range(Values values) {
  const std::vector<double> sample = sorted_sample(values);
  const Range all = range_of(values);
  if (sample.size() < 5) return all;
  const std::size_t trimmed = (sample.size() + 5) / 10;
  const Range bulk{sample[trimmed], sample[sample.size() - 1 - trimmed]};
  if (bulk.width() == 0 || all.width() <= 12 * bulk.width()) return all;
  Range near;
  for (const double value : values) {
    if (std::max(bulk.low - value, value - bulk.high) <= 2 * bulk.width()) near.include(value);
  }
  return near;
}

Axis::Axis(std::string label, Spacing spacing, Range range, double margin)
    : label_(std::move(label)), spacing_(spacing) {
  if (range.empty()) return;
  // So that the width is finite, and the ticks are distinct numbers.
  constexpr double farthest = 1e307;
  from_ = std::clamp(warp(range.low), -farthest, farthest);
  to_ = std::clamp(warp(range.high), -farthest, farthest);
  double room = margin * (to_ - from_);
  if (to_ - from_ <= std::max(64 * epsilon * std::abs(to_), 1e-300)) {
    room = std::abs(to_) <= 1e-300 ? 1 : 0.1 * std::abs(to_);
  }
  from_ -= room;
  to_ += room;
}

Axis Axis::linear(std::string label, Range range) {
  return {std::move(label), Spacing::linear, range, usual_margin};
}

Axis Axis::logarithmic(std::string label, Range range) {
  return {std::move(label) + " (log scale)", Spacing::logarithmic, range, usual_margin};
}

Axis Axis::whole(std::string label, Range range) {
  return {std::move(label), Spacing::whole, range, usual_margin};
}

Axis Axis::asinh(std::string label, Range range) {
  return {std::move(label) + " (asinh scale)", Spacing::asinh, range, usual_margin};
}

Axis Axis::residual(std::string label, Range range) {
  const bool wide = std::max(-range.low, range.high) > 20;
  return (wide ? asinh : linear)(std::move(label), range);
}

Axis Axis::positive(std::string label, Range range) {
  const bool wide = range.low > 0 && range.high > 8 * range.low;
  return (wide ? logarithmic : linear)(std::move(label), range);
}

Axis Axis::categories(std::string label, std::vector<std::string> names) {
  Axis axis = tight(std::move(label), {-0.5, real(std::ssize(names)) - 0.5});
  axis.names_ = std::move(names);
  return axis;
}

Axis Axis::tight(std::string label, Range range) {
  return {std::move(label), Spacing::linear, range, 0};
}

double Axis::warp(double value) const {
  if (spacing_ == Spacing::logarithmic) return std::log(std::max(value, 0.0));
  return spacing_ == Spacing::asinh ? std::asinh(value) : value;
}

double Axis::value_at(double share) const {
  const double warped = std::lerp(from_, to_, share);
  if (spacing_ == Spacing::logarithmic) return std::exp(warped);
  return spacing_ == Spacing::asinh ? std::sinh(warped) : warped;
}

std::vector<double> Axis::steps(Range range, Index count) const {
  std::vector<double> values(count);
  for (Index k = 0; k < count; ++k) {
    const double at = std::lerp(share(range.low), share(range.high), real(k) / real(count - 1));
    values[k] = std::clamp(value_at(at), range.low, range.high);
  }
  return values;
}

std::vector<Tick> Axis::ticks(int wanted) const {
  if (names_.empty()) {
    const bool spans_powers = spacing_ == Spacing::asinh || spacing_ == Spacing::logarithmic;
    return spans_powers && to_ - from_ > 2 ? power_ticks(wanted) : even_ticks(wanted);
  }
  std::vector<Tick> ticks;
  const Index step = (std::ssize(names_) + wanted - 1) / wanted;
  for (Index k = 0; k < std::ssize(names_); k += step) ticks.push_back({real(k), names_[k]});
  return ticks;
}

std::vector<Tick> Axis::even_ticks(int wanted) const {
  const double low = value_at(0);
  const double high = value_at(1);
  const double step =
      std::max(round_step((high - low) / wanted), spacing_ == Spacing::whole ? 1.0 : 0.0);
  const double largest = std::max(std::abs(low), std::abs(high));
  const int places = -static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const int digits = static_cast<int>(std::floor(std::log10(largest))) + 1 + places;
  const bool plain = largest >= 1e-3 && (largest < 1e7 || (digits > 4 && largest < 1e12));
  std::vector<Tick> ticks;
  for (int k = 0; k <= wanted; ++k) {
    const double value = (std::ceil(low / step) + k) * step;
    if (!(value <= high)) break;
    ticks.push_back({value, plain && value != 0 ? decimals(value, std::max(places, 0))
                                                : number(value, std::max(digits, 1))});
  }
  return ticks;
}

std::vector<Tick> Axis::power_ticks(int wanted) const {
  const double decades = (to_ - from_) / std::numbers::ln10;
  const int stride = static_cast<int>(std::ceil(decades / wanted));
  std::vector<double> multiples{1};
  if (2 * decades <= wanted) multiples = {1, 3};
  if (3 * decades <= wanted) multiples = {1, 2, 5};
  std::vector<Tick> ticks;
  const auto mark = [&](double value) {
    if (share(value) >= 0 && share(value) <= 1) ticks.push_back({value, number(value, 1)});
  };
  const bool signed_values = spacing_ == Spacing::asinh;
  if (signed_values) mark(0);
  // On a long axis 1 would touch 0.
  const int first = signed_values ? (decades > 6 ? stride : 0) : -(307 / stride) * stride;
  for (int power = first; power <= 307; power += stride) {
    for (const double multiple : multiples) {
      mark(multiple * std::pow(10, power));
      if (signed_values) mark(-multiple * std::pow(10, power));
    }
  }
  return ticks;
}

}  // namespace mest::reporting
