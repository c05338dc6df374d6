#pragma once

#include <mest/figure.hpp>

#include <string>

namespace mest {

/// "0.951 (0.013)": the error has two digits, and the value ends at the same place.
std::string with_error(const Figure& figure);

}  // namespace mest
