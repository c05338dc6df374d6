#include "target.hpp"

// The first line is the formula, and the rest is a shape.
void try_input(std::string_view text) {
  const std::size_t end = text.find('\n');
  mest::TypedLoss typed{.formula = std::string(text.substr(0, end)), .robust = true};
  if (end != std::string_view::npos) typed.shapes.emplace_back(text.substr(end + 1));
  static_cast<void>(mest::parse_loss(mest::to_text(mest::typed_loss(typed))).psi_slope(0.5));
}
