// The only place where work is shared between threads.
#pragma once

#include <mest/views.hpp>

#include <functional>
#include <span>

namespace mest {

/// Adds the rows [first, last) to `sums`.
using ChunkSum = std::function<void(Index first, Index last, double* sums)>;
using JoinSums = void (*)(std::span<double> sums, std::span<const double> more);

void add_sums(std::span<double> sums, std::span<const double> more);

/// One pass over the rows. The chunks begin on whole blocks, and they and the order of their sum
/// depend only on the sizes, so the thread count changes no bit. `sums` must start at zero.
/// `row_cost` is a row's rough cost in columns read: small jobs touch no thread pool.
void sum_over_rows(Index rows, Index row_cost, std::span<double> sums, const ChunkSum& chunk,
                   JoinSums join = add_sums);

/// Independent jobs 0 to count - 1.
void for_each_job(Index count, const std::function<void(Index)>& job);

/// Runs `work` on at most this many threads; 0 sets no limit.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace mest
