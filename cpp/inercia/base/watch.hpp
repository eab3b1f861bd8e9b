#pragma once
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

#include "inercia/base/types.hpp"

namespace inercia {
/// Unwinds a worker after another thread has failed or been interrupted.
struct Stopped : std::exception {};

/// Links a long computation to its caller: a stop flag, a progress counter, and a callback.
/// The callback runs only on the thread that made the watch, and interrupts the work by throwing.
class Watch {
 public:
  static constexpr std::chrono::milliseconds kInterval{50};

  explicit Watch(std::function<void(Count)> report) : report_(std::move(report)) {}

  /// Call from any thread, at least every few milliseconds. Costs one reading of the clock.
  void check() {
    if (stopped_.load(std::memory_order_relaxed)) throw Stopped{};
    if (std::this_thread::get_id() != owner_ || Clock::now() < due_) return;
    report_(done_.load(std::memory_order_relaxed));
    due_ = Clock::now() + kInterval;
  }

  void advance(Count steps) { done_.fetch_add(steps, std::memory_order_relaxed); }
  void stop() { stopped_.store(true, std::memory_order_relaxed); }

 private:
  using Clock = std::chrono::steady_clock;

  std::function<void(Count)> report_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point due_ = Clock::now() + kInterval;
  std::atomic<bool> stopped_{false};
  std::atomic<Count> done_{0};
};

/// Checks a watch once in about a million operations, for loops whose steps may be tiny or huge.
class Pacer {
 public:
  explicit Pacer(Watch& watch) : watch_(&watch) {}

  void spend(Count operations) {
    spent_ += operations;
    if (spent_ < (1 << 20)) return;
    spent_ = 0;
    watch_->check();
  }

 private:
  Watch* watch_;
  Count spent_ = 0;
};
}  // namespace inercia
