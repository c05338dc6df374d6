#include "target.hpp"

void try_input(std::string_view text) {
  const mest::Fit fit = mest::parse_model(text);
  static_cast<void>(mest::summary(fit) + mest::to_json(fit));
  static_cast<void>(mest::predict(fit, small_table(), {.threads = 1}));
}
