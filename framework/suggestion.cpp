#include <mest/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace mest {
namespace {

// The edits that turn one word into the other, where a swap of neighbours is one and case is free.
std::size_t distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  };
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t longest = 64;
  const std::string* nearest = nullptr;
  std::size_t least = ((word.size() + 1) / 3) + 1;
  for (const std::string& name : known) {
    if (std::max(word.size(), name.size()) > longest) continue;
    const bool begins = word.size() >= 4 && name.starts_with(word);
    const std::size_t edits = begins ? 1 : distance(word, name);
    if (edits >= least) continue;
    least = edits;
    nearest = &name;
  }
  return nearest == nullptr ? "" : fmt::format(" Did you mean `{}`?", *nearest);
}

}  // namespace mest
