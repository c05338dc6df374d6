#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mest::reporting {
namespace {

// The width of the character that this byte begins, in a font as wide as DejaVu Sans, which stands
// in where there is no Helvetica. Those of three bytes or more may be ideographs.
double width_from(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  if ((code & 0xC0U) == 0x80) return 0;
  if (code > 0xE2) return 13;
  if (std::string_view(" .,:;()iljtf").contains(byte)) return 4.7;
  return (byte >= 'A' && byte <= 'Z') || byte == 'm' || byte == 'w' ? 11 : 8.1;
}

std::string typeset(double value, std::string_view digits) {
  if (std::isnan(value)) return "–";
  if (std::isinf(value)) return value > 0 ? "∞" : "−∞";
  std::string text;
  for (const char c : digits) {
    const bool pads_exponent = text.ends_with('e') || text.ends_with("e−");
    if (c == '-') {
      text += "−";
    } else if (c != '+' && (c != '0' || !pads_exponent)) {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      // XML has no way to write most control characters.
      default: safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return safe;
}

double width_of(std::string_view text) {
  double width = 0;
  for (const char byte : text) width += width_from(byte);
  return width;
}

std::string shortened(std::string_view text, double width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (double used = width_of("…"); end < text.size(); ++end) {
    used += width_from(text[end]);
    if (used > width) break;
  }
  return std::string(text.substr(0, end)) + "…";
}

std::string number(double value, int digits) {
  // 25000 reads better than 2.5e4.
  if (std::abs(value) >= std::pow(10, digits) && std::abs(value) < 1e6) return decimals(value, 0);
  return typeset(value, fmt::format("{:.{}g}", value == 0 ? 0 : value, digits));
}

std::string decimals(double value, int places) {
  if (std::abs(value) >= 1e12) return number(value, 12);
  const bool rounds_to_zero = std::abs(value) < 0.5 * std::pow(10, -places);
  return typeset(value, fmt::format("{:.{}f}", rounds_to_zero ? 0 : value, places));
}

std::string counted(Index count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace mest::reporting
