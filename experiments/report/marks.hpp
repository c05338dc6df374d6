// The SVG for many points, whose size is bounded by the plot's area and not by their number.
#pragma once

#include "experiments/report/style.hpp"

#include <string>
#include <vector>

namespace mest::reporting {

/// In pixels from the top left of the plotting area.
struct Point {
  double x;
  double y;
};

/// One marker, which takes its colours from the element round it.
std::string marker(Point at, Index shape, double size);

/// Up to a number of points, each gets a marker. Beyond it the area is cut into small squares, and
/// every square that holds a point is painted, darker for more. So a lone point is never lost.
class Marks {
 public:
  /// `rows` counts those of every series in the plot, so that all share one scale of shades.
  Marks(double width, double height, Index rows);

  /// A point outside the area becomes an arrowhead at its edge.
  void add(Point point);
  [[nodiscard]] std::string svg(const Style& style) const;
  [[nodiscard]] bool empty() const { return inside_ + outside_ == 0; }
  [[nodiscard]] Index outside() const { return outside_; }

 private:
  [[nodiscard]] std::string squares(const Style& style) const;
  [[nodiscard]] std::string arrowheads() const;

  double width_;
  double height_;
  double log_densest_;
  Index columns_;
  Index inside_ = 0;
  Index outside_ = 0;
  std::vector<Point> first_points_;
  std::vector<Index> counts_;
  std::vector<char> directions_;  ///< For each square, the arrowhead in it, if any.
};

}  // namespace mest::reporting
