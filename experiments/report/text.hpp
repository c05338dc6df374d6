// Text and numbers on their way into a page.
#pragma once

#include <mest/views.hpp>

#include <string>
#include <string_view>

namespace mest::reporting {

/// Safe as the content or the quoted attribute of an HTML or SVG element.
std::string escaped(std::string_view text);

/// The rough width of a label in pixels, at the size of a plot's type.
double width_of(std::string_view text);
/// Cut between characters, with an ellipsis, if it is wider than this.
std::string shortened(std::string_view text, double width);

/// To so many significant digits or decimals, with a true minus sign. NaN is a dash.
std::string number(double value, int digits = 4);
std::string decimals(double value, int places);
/// "1 row" or "12,345 rows".
std::string counted(Index count, std::string_view noun);

}  // namespace mest::reporting
