#include "target.hpp"

void try_input(std::string_view text) {
  const mest::Table table =
      mest::parse_csv(text, "text", {.keep_empty_rows = text.size() % 2 == 0, .threads = 1});
  for (const std::string& name : table.names()) {
    const mest::VectorView values = table.numbers(name);
    if (values.size > 0) static_cast<void>(table.place(values.size - 1));
  }
}
