// The shell of a libFuzzer target. Any input may be refused, but only with an InputError.
#pragma once

#include <mest/mest.hpp>

#include <cstdint>
#include <string_view>

/// A target defines this.
void try_input(std::string_view text);

/// A few rows with numbers, a missing value and text.
inline const mest::Table& small_table() {
  static const mest::Table table = mest::parse_csv(
      "y,x,z,g,income,food\n1,1,0,a,4,2\n3,2,1,b,5,3\n2,3,0,c,7,3\n5,4,NA,a,8,6\n4,5,1,b,9,5\n"
      "8,6,0,c,12,7\n6,7,1,a,13,9\n9,8,1,b,17,9\n");
  return table;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    try_input({reinterpret_cast<const char*>(data), size});
  } catch (const mest::InputError&) {
    return 0;
  }
  return 0;
}
