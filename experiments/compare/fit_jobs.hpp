#pragma once

#include <mest/options.hpp>

namespace mest {

/// Runs jobs 0 to count - 1, which fit about `rows` rows with the options that they are handed.
/// Small fits run side by side; large ones take turns, and share out their rows instead.
void run_fit_jobs(std::string_view task, Index count, Index rows, const Options& options,
                  const std::function<void(Index, const Options&)>& job);

}  // namespace mest
