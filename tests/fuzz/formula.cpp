#include "target.hpp"

void try_input(std::string_view text) {
  const mest::Options options{.max_iterations = 20, .threads = 1};
  static_cast<void>(mest::columns_used(text, options));
  const mest::Fit fit = mest::fit(small_table(), text, mest::Gaussian{}, options);
  static_cast<void>(mest::parse_model(mest::to_model(fit)).predict(small_table()));
}
