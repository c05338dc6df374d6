// A fit's residuals, as the plots need them.
#pragma once

#include <mest/distribution.hpp>
#include <mest/result.hpp>

#include "experiments/report/axis.hpp"

#include <span>
#include <vector>

namespace mest::reporting {

/// Each vector has an entry for each row of the data, which is NaN if the row was left out.
struct Residuals {
  explicit Residuals(const Fit& fit);

  std::vector<double> raw;
  /// Over each row's own scale. Empty if the fit is exact or failed, and so has no scale.
  std::vector<double> standardised;
  /// The median of the rows' scales, and whether they differ.
  double typical_scale = 0;
  bool uneven = false;
};

/// The law that the standardised residuals should follow. A robust loss claims none, but its scale
/// is that of normal noise.
Distribution expected_noise(const Fit& fit);
std::string noise_name(const Fit& fit);

/// The positions of the values of greatest magnitude, the greatest first.
std::vector<Index> farthest(Values values, Index count);

/// The values of a function at these points.
template <class Function>
std::vector<double> tabulate(Values points, const Function& function) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const double point : points) values.push_back(function(point));
  return values;
}

}  // namespace mest::reporting
