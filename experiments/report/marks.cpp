#include "experiments/report/marks.hpp"

#include "framework/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mest::reporting {
namespace {

constexpr Index most_markers = 1500;
constexpr Index side = 4;  // Of a square, in pixels.
constexpr Index shades = 5;

Index square_at(double pixel) { return static_cast<Index>(pixel) / side; }

// A regular polygon, or a star if every other corner is drawn in.
std::string polygon(Point at, int corners, double turn, double radius, double inner = 1) {
  std::string path;
  for (int k = 0; k < corners; ++k) {
    const double angle = 2 * std::numbers::pi * (turn + (real(k) / corners));
    const double reach = k % 2 == 0 ? radius : radius * inner;
    path += fmt::format("{}{:.1f} {:.1f}", k == 0 ? 'M' : ' ', at.x + (reach * std::sin(angle)),
                        at.y - (reach * std::cos(angle)));
  }
  return fmt::format(R"(<path d="{}z"/>)", path);
}

}  // namespace

std::string marker(Point at, Index shape, double size) {
  switch (shape % 6) {
    case 1: return polygon(at, 4, 0, 1.3 * size);
    case 2: return polygon(at, 4, 0.125, 1.25 * size);
    case 3: return polygon(at, 3, 0, 1.35 * size);
    case 4: return polygon(at, 8, 0.125, 1.5 * size, 0.4);
    case 5: return polygon(at, 3, 0.5, 1.35 * size);
    default: return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", at.x, at.y, size);
  }
}

Marks::Marks(double width, double height, Index rows)
    : width_(width),
      height_(height),
      log_densest_(std::log(std::max(real(rows) / 300, 10.0))),
      columns_(square_at(width) + 1),
      counts_(columns_ * (square_at(height) + 1)),
      directions_(counts_.size()) {}

void Marks::add(Point point) {
  if (std::isnan(point.x) || std::isnan(point.y)) return;
  if (point.x >= 0 && point.x <= width_ && point.y >= 0 && point.y <= height_) {
    ++counts_[(square_at(point.y) * columns_) + square_at(point.x)];
    if (++inside_ <= most_markers) first_points_.push_back(point);
    return;
  }
  ++outside_;
  const Index column = square_at(std::clamp(point.x, 6.0, width_ - 6));
  const Index row = square_at(std::clamp(point.y, 6.0, height_ - 6));
  directions_[(row * columns_) + column] =
      point.y < 0 ? '^' : (point.y > height_ ? 'v' : (point.x < 0 ? '<' : '>'));
}

std::string Marks::svg(const Style& style) const {
  std::string shapes;
  if (inside_ <= most_markers) {
    const double size = inside_ <= 100 ? 3.5 : (inside_ <= 400 ? 2.8 : 2.2);
    for (const Point point : first_points_) shapes += marker(point, style.marker, size);
  } else {
    shapes = squares(style);
  }
  return fmt::format(
      R"(<g fill="{0}" fill-opacity=".45" stroke="{0}" stroke-width=".8">{1}{2}</g>)", style.colour,
      shapes, arrowheads());
}

// Neighbours of one shade in a row are a single stroke.
std::string Marks::squares(const Style& style) const {
  const auto shade = [&](Index square) {
    if (counts_[square] == 0) return Index{-1};
    const double share = std::log(real(counts_[square])) / log_densest_;
    return std::min(static_cast<Index>(shades * share), shades - 1);
  };
  std::array<std::string, shades> paths;
  for (Index first = 0, end = 1; first < std::ssize(counts_); first = end++) {
    while (end % columns_ != 0 && shade(end) == shade(first)) ++end;
    if (shade(first) < 0) continue;
    paths.at(shade(first)) += fmt::format("M{} {}h{}", first % columns_ * side,
                                          (first / columns_ * side) + 2, (end - first) * side);
  }
  std::string svg;
  for (Index k = 0; k < shades; ++k) {
    svg += fmt::format(
        R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-opacity="{:.2f}" )"
        R"(shape-rendering="crispEdges"/>)",
        paths.at(k), style.colour, side, std::lerp(0.45, 1.0, real(k) / (shades - 1)));
  }
  return svg;
}

std::string Marks::arrowheads() const {
  std::string path;
  for (Index square = 0; square < std::ssize(directions_); ++square) {
    const std::size_t way = std::string_view("^v<>").find(directions_[square]);
    if (way == std::string_view::npos) continue;
    constexpr std::array strokes{"m-4 2l4-5 4 5", "m-4-2l4 5 4-5", "m2-4l-5 4 5 4",
                                 "m-2-4l5 4-5 4"};
    path += fmt::format("M{} {}{}", (square % columns_ * side) + 2, (square / columns_ * side) + 2,
                        strokes.at(way));
  }
  return path.empty() ? path
                      : fmt::format(R"(<path d="{}" fill="none" stroke-width="1.6"/>)", path);
}

}  // namespace mest::reporting
