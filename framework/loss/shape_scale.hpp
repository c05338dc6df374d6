#pragma once

#include <mest/loss.hpp>

#include <cstdint>

namespace mest {

/// Where a shape stands for infinity: at about 1e5, beyond which many formulas lose their digits,
/// or at 1e65, for a likelihood that is still climbing at the first.
enum class Caps : std::uint8_t { near, far };

/// Maps a shape to a parameter t on the whole line, on which the likelihood is nearer to quadratic:
/// a log from one bound, a logit between two, and asinh where there is none.
class ShapeScale {
 public:
  explicit ShapeScale(const Shape& shape) : above_(shape.above), below_(shape.below) {}

  struct Mapped {
    double value;
    double slope;
    double curvature;
  };
  [[nodiscard]] Mapped to_shape(double t) const;
  [[nodiscard]] double from_shape(double value) const;

  /// The caps on t. A shape that reaches one stands for its limit.
  [[nodiscard]] double lowest(Caps caps = Caps::near) const;
  [[nodiscard]] double highest(Caps caps = Caps::near) const;

 private:
  double above_;
  double below_;
};

}  // namespace mest
