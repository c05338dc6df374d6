#include "experiments/compare/fit_jobs.hpp"

#include "framework/kernels/parallel.hpp"

#include <atomic>

namespace mest {

void run_fit_jobs(std::string_view task, Index count, Index rows, const Options& options,
                  const std::function<void(Index, const Options&)>& job) {
  const bool side_by_side = rows <= 100'000 && count > 1;
  std::atomic<Index> done = 0;
  Options shared = options;
  shared.on_iteration = nullptr;
  if (side_by_side) shared.threads = 1;
  if (options.on_progress) {
    shared.on_progress = [&](const Progress&) { options.on_progress({task, done, count}); };
  }
  const auto counted = [&](Index k) {
    job(k, shared);
    ++done;
  };
  if (side_by_side) return with_threads(options.threads, [&] { for_each_job(count, counted); });
  for (Index k = 0; k < count; ++k) counted(k);
}

}  // namespace mest
