#include "framework/kernels/parallel.hpp"

#include "framework/fail.hpp"
#include "framework/kernels/kernels.hpp"

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <vector>

namespace mest {
namespace {

using kernels::block_rows;

// About 25 microseconds of work, which repays handing it to another thread.
constexpr Index least_chunk_cost = 1 << 17;
constexpr Index most_chunks = 256;

// Set where a single thread is asked for, which needs no arena.
thread_local bool alone = false;

class Partial {
 public:
  Partial(Index rows, std::span<double> sums, const ChunkSum& chunk, JoinSums join_sums)
      : rows_(rows), sums_(sums), chunk_(chunk), join_(join_sums) {}
  Partial(const Partial& other, tbb::split /*tag*/)
      : rows_(other.rows_),
        own_(other.sums_.size()),
        sums_(own_),
        chunk_(other.chunk_),
        join_(other.join_) {}

  void operator()(const tbb::blocked_range<Index>& blocks) {
    chunk_(blocks.begin() * block_rows, std::min(blocks.end() * block_rows, rows_), sums_.data());
  }
  void join(const Partial& other) { join_(sums_, other.sums_); }

  // The tree of sums that parallel_deterministic_reduce makes, on this thread.
  void sum_alone(tbb::blocked_range<Index> blocks) {
    if (!blocks.is_divisible()) return (*this)(blocks);
    const tbb::blocked_range<Index> later_blocks(blocks, tbb::split{});
    sum_alone(blocks);
    Partial later(*this, tbb::split{});
    later.sum_alone(later_blocks);
    join(later);
  }

 private:
  Index rows_;
  std::vector<double> own_;
  std::span<double> sums_;
  const ChunkSum& chunk_;
  JoinSums join_;
};

}  // namespace

void add_sums(std::span<double> sums, std::span<const double> more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus{});
}

void sum_over_rows(Index rows, Index row_cost, std::span<double> sums, const ChunkSum& chunk,
                   JoinSums join) {
  const Index blocks = (rows + block_rows - 1) / block_rows;
  // A chunk must also outweigh clearing and adding its own copy of the sums: by far, as long as
  // that leaves enough chunks.
  const Index chunk_cost =
      std::max(least_chunk_cost,
               std::clamp(rows * row_cost / 16, 128 * std::ssize(sums), 1024 * std::ssize(sums)));
  const Index grain = std::max(chunk_cost / (row_cost * block_rows), blocks / most_chunks) + 1;
  const tbb::blocked_range<Index> range(0, blocks, grain);
  Partial total(rows, sums, chunk, join);
  if (alone || !range.is_divisible()) {
    total.sum_alone(range);
  } else {
    tbb::parallel_deterministic_reduce(range, total);
  }
}

void for_each_job(Index count, const std::function<void(Index)>& job) {
  if (alone || count < 2) {
    for (Index i = 0; i < count; ++i) job(i);
  } else {
    tbb::parallel_for(Index{0}, count, job);
  }
}

void with_threads(int threads, const std::function<void()>& work) {
  if (threads < 0) fail("the number of threads is {} but must be 1 or more, or 0 for all", threads);
  if (threads == 1 && !alone) {
    struct Alone {
      Alone() { alone = true; }
      ~Alone() { alone = false; }
    } const scope;
    work();
  } else if (threads == 0 || alone || threads >= tbb::info::default_concurrency()) {
    work();
  } else {
    tbb::task_arena(threads).execute(work);
  }
}

}  // namespace mest
