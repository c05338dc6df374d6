#include "experiments/report/histogram.hpp"

#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest::reporting {

Histogram::Histogram(Values values, Range at_least) : range_(at_least), all_(range_of(values)) {
  const std::vector<double> sample = sorted_sample(values);
  const Range middle{sample[sample.size() / 4], sample[3 * sample.size() / 4]};
  const double spread = std::max(middle.width(), at_least.width() / 8);
  Index count = 0;
  for (const double value : values) {
    if (!std::isnan(value)) ++count;
    if (std::max(middle.low - value, value - middle.high) <= 4 * spread) range_.include(value);
  }
  // Freedman and Diaconis's width, a little narrower so that a sharp peak shows.
  const double bins = std::ceil(range_.width() / (1.5 * spread / std::cbrt(real(count))));
  densities_.resize(static_cast<std::size_t>(std::clamp(bins, 6.0, 100.0)));
  const double width = range_.width() / real(std::ssize(densities_));
  for (const double value : values) {
    if (value < range_.low || value > range_.high) {
      ++beyond_;
    } else if (!std::isnan(value)) {
      const auto bin = static_cast<std::size_t>((value - range_.low) / width);
      densities_[std::min(bin, densities_.size() - 1)] += 1 / (real(count) * width);
    }
  }
}

double Histogram::tallest() const { return std::ranges::max(densities_); }

std::string Histogram::note() const {
  if (beyond_ == 0) return {};
  return fmt::format(" Beyond the axis: {}, as far as {}.", counted(beyond_, "row"),
                     number(-all_.low > all_.high ? all_.low : all_.high, 3));
}

void Histogram::draw(Chart& chart, std::string legend) const {
  const double width = range_.width() / real(std::ssize(densities_));
  const double least = chart.y().value_at(0.005);  // So that a bin with one row shows.
  std::vector<double> x;
  std::vector<double> heights;
  for (Index k = 0; k < std::ssize(densities_); ++k) {
    const double height = densities_[k] > 0 ? std::max(densities_[k], least) : 0;
    for (const double part : {0.03, 0.97}) x.push_back(range_.low + ((real(k) + part) * width));
    x.push_back(not_a_number);
    heights.insert(heights.end(), 3, height);
  }
  chart.band(x, std::vector<double>(x.size()), heights,
             {.legend = std::move(legend), .colour = grey, .opacity = 0.35});
}

}  // namespace mest::reporting
