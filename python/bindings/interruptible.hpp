// Long calls release the GIL, and Ctrl-C stops them.
#pragma once

#include <mest/options.hpp>

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace mest::python {

class Interruptible {
 public:
  /// Does the work without the GIL, and raises what a signal handler raised during poll().
  template <class Work>
  auto run(const Work& work) {
    try {
      const nanobind::gil_scoped_release released;
      auto result = work();
      if (stopped_) throw Stopped();
      return result;
    } catch (const Stopped&) {
      throw nanobind::python_error();
    }
  }

  /// For any thread of the work to call often. Python runs handlers only on the one that called it.
  void poll() {
    if (!stopped_ && std::this_thread::get_id() == caller_ && Clock::now() >= next_check_) {
      const nanobind::gil_scoped_acquire acquired;
      stopped_ = PyErr_CheckSignals() != 0;
      next_check_ = Clock::now() + interval;
    }
    if (stopped_) throw Stopped();
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms, so it is done seldom.
  static constexpr std::chrono::milliseconds interval{100};
  // Not a std::exception, so that nothing records it as one failed fit and goes on.
  struct Stopped {};

  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_check_ = Clock::now() + interval;
  std::atomic<bool> stopped_ = false;
};

/// Runs `work(options)` in that way.
template <class Work>
auto interruptibly(Options options, const Work& work) {
  Interruptible call;
  options.on_progress = [&call](const Progress& /*progress*/) { call.poll(); };
  return call.run([&] { return work(options); });
}

}  // namespace mest::python
