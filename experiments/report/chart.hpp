// One plot, drawn layer by layer in the units of its axes:
//
//     Chart chart(Axis::linear("speed", range_of(x)), Axis::linear("distance", range_of(y)));
//     chart.points(x, y, {.legend = "data"});
//     const std::string svg = chart.svg("Stopping distances");
//
// All text is escaped here. A NaN leaves a point out, and breaks a line or a band.
#pragma once

#include "experiments/report/axis.hpp"
#include "experiments/report/marks.hpp"
#include "experiments/report/style.hpp"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mest::reporting {

class Chart {
 public:
  /// Categories on the y axis read from the top down, and each is `row_height` pixels high.
  Chart(Axis x, Axis y, double row_height = 0);

  [[nodiscard]] const Axis& x() const { return x_; }
  [[nodiscard]] const Axis& y() const { return y_; }

  /// Any number of them: see Marks. `chosen` picks some by their position.
  void points(Values x, Values y, const Style& style,
              const std::function<bool(Index)>& chosen = {});
  /// A few solid markers, for results and not for rows of data.
  void markers(Values x, Values y, const Style& style);
  void line(Values x, Values y, const Style& style);
  void band(Values x, Values lower, Values upper, const Style& style);
  /// Thin lines from side to side, to read values against.
  void horizontal_rule(double y, std::string legend = {});
  void vertical_rule(double x, std::string legend = {});
  /// A word beside a point, unless it would cover an earlier one.
  void annotate(double x, double y, std::string_view text);

  /// A whole SVG document. The title is for screen readers: a paper has its own caption.
  [[nodiscard]] std::string svg(std::string_view title) const;

 private:
  struct LegendEntry {
    std::string text;
    std::string key;  ///< A sample of each layer, drawn round the origin.
  };

  [[nodiscard]] Point pixel(double x, double y) const;
  [[nodiscard]] std::string vertex(bool first, double x, double y) const;
  void add_layer(const std::string& svg, const std::string& legend, const std::string& key);
  [[nodiscard]] std::string frame() const;
  /// Moves `bottom` down past what it draws.
  [[nodiscard]] std::string legend(double& bottom) const;

  Axis x_;
  Axis y_;
  double height_;
  std::vector<Tick> y_ticks_;
  double left_;
  double width_;
  std::string layers_;
  std::string words_;
  std::vector<LegendEntry> legend_;
  std::vector<Point> annotated_;
  Index points_outside_ = 0;
};

}  // namespace mest::reporting
