#pragma once

#include "experiments/report/chart.hpp"

#include <string>
#include <vector>

namespace mest::reporting {

/// The density of some values, over the range in which most of them lie.
class Histogram {
 public:
  /// NaN is no value. The range takes in `at_least`.
  Histogram(Values values, Range at_least);

  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] double tallest() const;
  /// A sentence on the values beyond the range, if there are any.
  [[nodiscard]] std::string note() const;
  void draw(Chart& chart, std::string legend) const;

 private:
  Range range_;
  Range all_;
  std::vector<double> densities_;
  Index beyond_ = 0;
};

}  // namespace mest::reporting
