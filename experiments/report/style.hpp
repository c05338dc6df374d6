// How a series looks. Colour is never the only difference: dashes and markers differ too.
#pragma once

#include <mest/views.hpp>

#include <array>
#include <string>
#include <string_view>

namespace mest::reporting {

/// Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on white.
inline constexpr std::array<std::string_view, 7> palette{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                                         "#E69F00", "#56B4E9", "#000000"};
inline constexpr std::string_view blue = palette[0];
inline constexpr std::string_view vermilion = palette[1];
inline constexpr std::string_view black = palette[6];
inline constexpr std::string_view grey = "#777777";

struct Style {
  std::string legend = {};  ///< Layers that share it share an entry. Empty for none.
  std::string_view colour = blue;
  Index marker = 0;            ///< Circle, diamond, square and so on.
  std::string_view dash = {};  ///< As SVG's stroke-dasharray.
  double width = 2;
  double opacity = 0.25;  ///< Of an area.
};

/// For the series of this number among several.
inline Style series_style(Index number, std::string legend) {
  constexpr std::array<std::string_view, 5> dashes{"", "8 3", "2 2.5", "9 3 2 3", "4 4"};
  const std::size_t colour = number % palette.size();
  const std::size_t lap = number / palette.size();
  return {std::move(legend), palette.at(colour), number, dashes.at((colour + lap) % dashes.size())};
}

}  // namespace mest::reporting
