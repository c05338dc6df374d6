// The reference of every command, as docs/commands.md and as the manual page.
#pragma once

#include "command.hpp"

namespace mest::cli {

inline constexpr auto purpose =
    "Regression as M-estimation: the right fit under any loss, with standard errors.";
inline constexpr auto exit_statuses =
    "Exit status: 0 for a converged fit, 1 for one that failed, 2 for bad usage or bad input.";

/// The format is "markdown" or "man".
std::string reference(const std::vector<Command>& commands, const std::string& format);

}  // namespace mest::cli
