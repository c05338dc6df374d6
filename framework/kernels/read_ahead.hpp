// Fetches the next block of rows from memory while this one is worked on. There are more columns
// than the hardware follows streams, and a burst of requests would only stall, so the kernels
// report their work as they go, and the requests are spread over as much work as the last block
// took.
#pragma once

#include <mest/views.hpp>

#include <array>
#include <cstdint>

namespace mest::kernels {

class ReadAhead {
 public:
  /// Begins a block, and forgets what the last one did not get to.
  void restart() {
    interval_ = lines_ > 0 ? work_ * burst * 7 / (8 * lines_) : 0;
    work_ = lines_ = due_ = 0;
    next_ = count_ = 0;
  }

  /// These values may lie past the end of the array, since they are never read.
  void add(const double* array, Index first, Index count) {
    if (count_ == stretches_.size()) return;
    const auto at = reinterpret_cast<std::uintptr_t>(array) + (first * sizeof(double));
    stretches_[count_++] = {at, at + (count * sizeof(double))};
    lines_ += count / 8;
  }

  /// `work` is in vector operations.
  void after(Index work) {
    for (work_ += work; next_ < count_ && due_ <= work_; due_ += interval_) {
      Stretch& stretch = stretches_[next_];
      for (Index k = 0; k < burst; ++k, stretch.at += 64) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch(reinterpret_cast<const void*>(stretch.at));
      }
      if (stretch.at >= stretch.end) ++next_;
    }
  }

 private:
  static constexpr Index burst = 8;  // Cache lines.
  struct Stretch {
    std::uintptr_t at = 0;
    std::uintptr_t end = 0;
  };

  Index work_ = 0;
  Index lines_ = 0;
  Index due_ = 0;
  Index interval_ = 0;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::array<Stretch, 256> stretches_{};
};

/// This thread's.
ReadAhead& read_ahead();

}  // namespace mest::kernels
