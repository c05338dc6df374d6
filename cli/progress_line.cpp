#include "progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <mutex>

namespace mest::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto erase_line = "\r\033[K";

std::mutex drawing;
Clock::time_point next_draw = Clock::now() + std::chrono::seconds(1);
bool drawn = false;

void draw(const Progress& progress) {
  const std::unique_lock lock(drawing, std::try_to_lock);
  if (!lock || Clock::now() < next_draw) return;
  next_draw = Clock::now() + std::chrono::milliseconds(100);
  drawn = true;
  fmt::print(stderr, "{}mest: {} {}{}", erase_line, progress.done,
             progress.total > 0 ? fmt::format("of {} ", progress.total) : "", progress.task);
}

}  // namespace

OnProgress progress_line() { return isatty(STDERR_FILENO) != 0 ? OnProgress(draw) : nullptr; }

void clear_progress_line() {
  const std::scoped_lock lock(drawing);
  if (drawn) fmt::print(stderr, erase_line);
  drawn = false;
}

}  // namespace mest::cli
