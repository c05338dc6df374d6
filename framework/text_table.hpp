// Tables for people to read in a terminal.
#pragma once

#include <string>
#include <vector>

namespace mest {

using TextRow = std::vector<std::string>;

/// To this many significant digits, with NA and Inf spelled as R does.
std::string rounded(double value, int digits = 6);

/// The first column goes to the left, and the others to the right.
std::string aligned(const std::vector<TextRow>& rows);

}  // namespace mest
