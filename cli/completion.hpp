#pragma once

#include "command.hpp"

#include <span>

namespace mest::cli {

/// What the scripts in completions/ get from `mest --complete WORD...`: a line for each way to
/// finish the last word, with a tab and its description. No line means that a file may go there.
std::string completions(const std::vector<Command>& commands, std::span<const std::string> words);

}  // namespace mest::cli
