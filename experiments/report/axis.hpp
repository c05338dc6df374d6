// Where a value lies along one side of a plot, and which values are marked there.
#pragma once

#include "framework/numbers.hpp"

#include <span>
#include <string>
#include <vector>

namespace mest::reporting {

using Values = std::span<const double>;

/// The least and the greatest of some finite values.
struct Range {
  double low = infinity;
  double high = -infinity;

  Range& include(double value);
  Range& include(Values values);
  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] double width() const { return high - low; }
};

Range range_of(Values values);
/// At most a few thousand of the finite values, spread through them all, in rising order.
std::vector<double> sorted_sample(Values values);
/// The range of all the values, unless a few lie so far out that the rest would shrink to a line.
Range readable_range(Values values);

struct Tick {
  double value;
  std::string text;
};

class Axis {
 public:
  /// These leave a margin round the range. One that is empty or a single value is widened.
  static Axis linear(std::string label, Range range);
  static Axis logarithmic(std::string label, Range range);
  /// For counts: only whole numbers are marked.
  static Axis whole(std::string label, Range range);
  /// Linear between -1 and 1, and logarithmic beyond.
  static Axis asinh(std::string label, Range range);
  /// For standardised residuals: asinh if some are large, and otherwise linear.
  static Axis residual(std::string label, Range range);
  /// For times and ratios: logarithmic if they differ widely, and otherwise linear.
  static Axis positive(std::string label, Range range);
  /// Category k is at the value k. On a y axis a name may have several lines.
  static Axis categories(std::string label, std::vector<std::string> names);
  /// Exactly this range, with no margin.
  static Axis tight(std::string label, Range range);

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// From 0 at the start of the axis to 1 at its end, and back.
  [[nodiscard]] double share(double value) const { return (warp(value) - from_) / (to_ - from_); }
  [[nodiscard]] double value_at(double share) const;
  /// Values at even steps along the axis, from one end of a range to the other.
  [[nodiscard]] std::vector<double> steps(Range range, Index count) const;
  /// Round values, about as many as are wanted.
  [[nodiscard]] std::vector<Tick> ticks(int wanted) const;

 private:
  enum class Spacing : char { linear, whole, logarithmic, asinh };

  Axis(std::string label, Spacing spacing, Range range, double margin);
  [[nodiscard]] double warp(double value) const;
  [[nodiscard]] std::vector<Tick> even_ticks(int wanted) const;
  [[nodiscard]] std::vector<Tick> power_ticks(int wanted) const;

  std::string label_;
  Spacing spacing_;
  double from_ = 0;
  double to_ = 1;
  std::vector<std::string> names_;
};

}  // namespace mest::reporting
