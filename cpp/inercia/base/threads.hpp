// Threads live for one call: a pool, like OpenMP's, would hang in a forked child.
#pragma once
#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <vector>

#include "inercia/base/watch.hpp"

namespace inercia {
/// Runs `work()` on `threads` threads, the caller's among them. The first exception stops the others
/// through `watch`, and is rethrown once all have ended.
template <class Work>
void run_on_threads(Index threads, Watch& watch, const Work& work) {
  // Nested in another run, a failure must reach that one before the watch stops, or `Stopped` could hide it.
  if (threads <= 1) {
    work();
    return;
  }
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      watch.stop();
    }
  };
  std::vector<std::future<void>> helpers;
  guarded([&] {
    for (Index t = 1; t < threads; ++t) helpers.push_back(std::async(std::launch::async, guarded, work));
    work();
    for (const auto& helper : helpers) {
      while (helper.wait_for(Watch::kInterval / 5) != std::future_status::ready) watch.check();
    }
  });
  helpers.clear();  // Joins them.
  if (failure) std::rethrow_exception(failure);
}

/// Calls `task(i)` for each i below `tasks`, in any order.
template <class Task>
void parallel_for(Index tasks, Index threads, Watch& watch, const Task& task) {
  std::atomic<Index> next{0};
  run_on_threads(std::min(threads, tasks), watch, [&] {
    for (Index i = next++; i < tasks; i = next++) {
      watch.check();
      task(i);
    }
  });
}
}  // namespace inercia
