#pragma once

#include <mest/progress.hpp>

namespace mest::cli {

/// Shows progress on standard error, if that is a terminal, once the program has run for a second.
OnProgress progress_line();

/// Erases the line. Call it before printing anything else.
void clear_progress_line();

}  // namespace mest::cli
