#include "experiments/report/chart.hpp"

#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest::reporting {
namespace {

constexpr double full_width = 580;
constexpr double usual_height = 300;
constexpr double top = 10;
constexpr double right = 18;
constexpr double widest_tick = 270;
constexpr double line_height = 19;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t first = 0; first <= text.size(); first += lines.back().size() + 1) {
    lines.push_back(text.substr(first, text.find('\n', first) - first));
  }
  return lines;
}

double widest(const std::vector<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks) {
    for (const std::string_view line : lines_of(tick.text)) width = std::max(width, width_of(line));
  }
  return std::min(width, widest_tick);
}

// As many as fit side by side.
std::vector<Tick> ticks_across(const Axis& axis, double width) {
  if (!axis.names().empty()) return axis.ticks(12);
  std::vector<Tick> ticks;
  for (int wanted = 9; wanted >= 2; --wanted) {
    ticks = axis.ticks(wanted);
    if (real(std::ssize(ticks)) * (widest(ticks) + 20) <= width) break;
  }
  return ticks;
}

std::string text_at(Point at, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y + 4.5,
                     anchor, escaped(text));
}

std::string stroked(std::string_view path, const Style& style) {
  return fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}" )"
      R"(stroke-linejoin="round"/>)",
      path, style.colour, style.width, style.dash.empty() ? "none" : style.dash);
}

std::string filled(std::string_view path, const Style& style) {
  return fmt::format(R"(<path d="{}" fill="{}" fill-opacity="{}"/>)", path, style.colour,
                     style.opacity);
}

std::string solid(std::string_view markers, const Style& style) {
  return fmt::format(R"(<g fill="{}">{}</g>)", style.colour, markers);
}

Style rule(std::string legend) {
  return {.legend = std::move(legend), .colour = "#444444", .dash = "5 4", .width = 1};
}

}  // namespace

Chart::Chart(Axis x, Axis y, double row_height)
    : x_(std::move(x)),
      y_(std::move(y)),
      height_(y_.names().empty() ? usual_height : row_height * real(std::ssize(y_.names()))),
      y_ticks_(y_.ticks(y_.names().empty() ? 8 : static_cast<int>(y_.names().size()))),
      left_(std::ceil(std::max(widest(y_ticks_), 24.0)) + (y_.label().empty() ? 16 : 36)),
      width_(full_width - left_ - right) {}

Point Chart::pixel(double x, double y) const {
  return {width_ * x_.share(x), height_ * (y_.names().empty() ? 1 - y_.share(y) : y_.share(y))};
}

std::string Chart::vertex(bool first, double x, double y) const {
  constexpr double farthest = 1e5;  // Renderers lose lines that end much farther out.
  const Point at = pixel(x, y);
  return fmt::format("{}{:.1f} {:.1f}", first ? 'M' : 'L', std::clamp(at.x, -farthest, farthest),
                     std::clamp(at.y, -farthest, farthest));
}

void Chart::add_layer(const std::string& svg, const std::string& legend, const std::string& key) {
  if (legend.empty()) {
    layers_ += svg;
    return;
  }
  auto entry = std::ranges::find(legend_, legend, &LegendEntry::text);
  if (entry == legend_.end()) entry = legend_.insert(entry, {legend, ""});
  if (!entry->key.contains(key)) entry->key += key;
  layers_ += fmt::format(R"(<g data-series="{}">{}</g>)", entry - legend_.begin(), svg);
}

void Chart::points(Values x, Values y, const Style& style,
                   const std::function<bool(Index)>& chosen) {
  Marks marks(width_, height_, std::ssize(x));
  for (Index i = 0; i < std::ssize(x); ++i) {
    if (!chosen || chosen(i)) marks.add(pixel(x[i], y[i]));
  }
  if (marks.empty()) return;
  points_outside_ += marks.outside();
  Marks sample(0, 0, 1);
  sample.add({0, 0});
  add_layer(marks.svg(style), style.legend, sample.svg(style));
}

void Chart::markers(Values x, Values y, const Style& style) {
  std::string shapes;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Point at = pixel(x[i], y[i]);
    if (std::isfinite(at.x + at.y)) shapes += marker(at, style.marker, 3.8);
  }
  add_layer(solid(shapes, style), style.legend, solid(marker({0, 0}, style.marker, 3.8), style));
}

void Chart::line(Values x, Values y, const Style& style) {
  std::string path;
  bool broken = true;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const bool gap = std::isnan(x[i]) || std::isnan(y[i]);
    if (!gap) path += vertex(broken, x[i], y[i]);
    broken = gap;
  }
  if (!path.empty()) add_layer(stroked(path, style), style.legend, stroked("M-13 0h26", style));
}

void Chart::band(Values x, Values lower, Values upper, const Style& style) {
  const auto known = [&](Index i) {
    return i < std::ssize(x) && !std::isnan(x[i]) && !std::isnan(lower[i]) && !std::isnan(upper[i]);
  };
  std::string path;
  for (Index first = 0, end = 0; first < std::ssize(x); first = ++end) {
    for (; known(end); ++end) path += vertex(end == first, x[end], upper[end]);
    for (Index i = end - 1; i >= first; --i) path += vertex(false, x[i], lower[i]);
  }
  if (!path.empty())
    add_layer(filled(path, style), style.legend, filled("M-13-6h26v12h-26", style));
}

void Chart::horizontal_rule(double y, std::string legend) {
  line(std::array{x_.value_at(0), x_.value_at(1)}, std::array{y, y}, rule(std::move(legend)));
}

void Chart::vertical_rule(double x, std::string legend) {
  line(std::array{x, x}, std::array{y_.value_at(0), y_.value_at(1)}, rule(std::move(legend)));
}

void Chart::annotate(double x, double y, std::string_view text) {
  Point at = pixel(x, y);
  if (std::isnan(at.x) || std::isnan(at.y)) return;
  const double reach = (width_of(text) / 2) + 7;
  at = {std::clamp(at.x, 6.0, width_ - 6), std::clamp(at.y, 9.0, height_ - 9)};
  at.x += at.x + (2 * reach) > width_ ? -reach : reach;
  const auto covers = [&](Point other) {
    return std::abs(other.x - at.x) < 2 * reach - 8 && std::abs(other.y - at.y) < 12;
  };
  if (std::ranges::any_of(annotated_, covers)) return;
  annotated_.push_back(at);
  // Over a pale copy of itself, to be legible among the points.
  words_ += fmt::format(
      R"(<g font-size="11.5"><g stroke="#ffffff" stroke-width="3" opacity=".75">{0}</g>{0}</g>)",
      text_at(at, "middle", text));
}

std::string Chart::frame() const {
  std::string grid;
  std::string text;
  const std::vector<Tick> x_ticks = ticks_across(x_, width_);
  for (const Tick& tick : x_ticks) {
    const double x = left_ + pixel(tick.value, 0).x;
    if (x_.names().empty()) grid += fmt::format("M{:.1f} {}v{}", x, top, height_);
    const std::string label = shortened(tick.text, (width_ / real(std::ssize(x_ticks))) - 4);
    const double middle = std::min(x, full_width - 1 - (width_of(label) / 2));
    text += text_at({middle, top + height_ + 13}, "middle", label);
  }
  for (const Tick& tick : y_ticks_) {
    const double between = y_.names().empty() ? 0 : 0.5;
    grid += fmt::format("M{} {:.1f}h{}", left_, top + pixel(0, tick.value + between).y, width_);
    const std::vector<std::string_view> lines = lines_of(tick.text);
    double y = top + pixel(0, tick.value).y - (7.5 * real(std::ssize(lines) + 1));
    for (const std::string_view line : lines) {
      text += text_at({left_ - 7, y += 15}, "end", shortened(line, widest_tick));
    }
  }
  return fmt::format(
      R"(<path d="{}" stroke="#e6e6e6"/>)"
      R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#888888"/>)"
      R"svg(<g fill="#444444">{}</g><g class="x-label">{}</g>)svg"
      R"svg(<g class="y-label" transform="rotate(-90)">{}</g>)svg",
      grid, left_, top, width_, height_, text,
      text_at({left_ + (width_ / 2), top + height_ + 34}, "middle", shortened(x_.label(), width_)),
      text_at({-top - (height_ / 2), 12}, "middle", shortened(y_.label(), height_ + 2 * top)));
}

std::string Chart::legend(double& bottom) const {
  std::vector<LegendEntry> entries = legend_;
  if (points_outside_ > 0) {
    entries.push_back({counted(points_outside_, "row") + " beyond the axes",
                       stroked("M-4 2l4-5 4 5", {.colour = grey, .width = 1.6})});
  }
  constexpr double key_width = 32;
  constexpr double margin = 30;
  std::string svg;
  double x = infinity;
  for (Index k = 0; k < std::ssize(entries); ++k) {
    const std::string text = shortened(entries[k].text, full_width - (2 * margin) - key_width);
    if (x + key_width + width_of(text) > full_width) {
      x = margin;
      bottom += line_height;
    }
    svg += fmt::format(R"svg(<g data-legend="{}" transform="translate({:.0f} {})">{}{}</g>)svg", k,
                       x + 13, bottom - 10, entries[k].key, text_at({18, 0}, "start", text));
    x += key_width + width_of(text) + 12;
  }
  return svg;
}

std::string Chart::svg(std::string_view title) const {
  double bottom = top + height_ + 50;
  const std::string entries = legend(bottom);
  // The inner svg element clips what is drawn in it.
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" aria-label="{2}" font-family="Helvetica, Arial, sans-serif" font-size="13" )"
      R"(fill="#111111"><rect width="{0}" height="{1}" fill="#ffffff"/>)"
      "\n{3}\n"
      R"(<svg x="{4}" y="{5}" width="{6}" height="{7}">{8}</svg>)"
      "\n{9}</svg>\n",
      full_width, bottom + 4, escaped(title), frame(), left_, top, width_, height_,
      layers_ + words_, entries);
}

}  // namespace mest::reporting
