// The replicate engine. A replicate is a pure function of (seed, stream, index). The engine runs a range of
// indices in fixed blocks and folds the blocks in index order, so threads change nothing but the time.
//
// A scheme says how to draw, and a statistic what to compute. Each thread works on its own copies.
//   scheme.cost()                       rough operations per replicate; it alone sets the block size
//   scheme.draw(batch, pacer)           one replicate in each lane
//   statistic.add(draw, batch, pacer)
//   statistic.take()                    a summary of what was added since the last call
#pragma once
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "inercia/base/errors.hpp"
#include "inercia/base/lanes.hpp"
#include "inercia/base/threads.hpp"
#include "inercia/random/lane_streams.hpp"

namespace inercia {
struct Plan {
  Word seed, stream;
  Count first, count;  // The range of indices.
  Index threads;
};

/// The replicates that share the lanes. Lanes from `active` on are drawn, and must be left out of results.
struct Batch {
  const Plan* plan;
  Count offset;  // From the plan's first index.
  Index active;

  [[nodiscard]] Count index(Index lane) const { return plan->first + offset + std::min(lane, active - 1); }
  [[nodiscard]] Stream stream(Index lane) const {
    return {plan->seed, plan->stream, static_cast<Word>(index(lane))};
  }
  [[nodiscard]] LaneStreams streams() const {
    return LaneStreams([this](Index lane) { return stream(lane); });
  }

  /// 1 in the active lanes, and 0 in the others.
  [[nodiscard]] Lanes weights() const {
    Lanes weights{};
    for (Index lane = 0; lane < active; ++lane) weights[lane] = 1;
    return weights;
  }
};

/// Hands the summaries of blocks to `fold` in block order, whatever order they arrive in.
template <class Summary, class Fold>
class OrderedFold {
 public:
  OrderedFold(const Fold& fold, Count backlog) : fold_(&fold), backlog_(backlog) {}

  /// Holds a thread back while an earlier block is late, which bounds the memory. False once `fold` has
  /// ended.
  bool admit(Count block, Watch& watch) {
    for (;;) {
      watch.check();
      std::unique_lock lock(mutex_);
      if (progress_.wait_for(lock, Watch::kInterval / 5,
                             [&] { return ended_ || block < folded_ + backlog_; })) {
        return !ended_;
      }
    }
  }

  void submit(Count block, Summary summary) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(block, std::move(summary));
    while (!ended_ && waiting_.contains(folded_)) ended_ = !(*fold_)(waiting_.extract(folded_++).mapped());
    progress_.notify_all();
  }

  [[nodiscard]] Count folded() const { return folded_; }

 private:
  const Fold* fold_;
  Count backlog_;
  Count folded_ = 0;
  bool ended_ = false;
  std::map<Count, Summary> waiting_;
  std::mutex mutex_;
  std::condition_variable progress_;
};

[[nodiscard]] inline Count replicates_per_block(Count cost) {
  constexpr Count kBlockCost = 1 << 16;
  constexpr Count kWidestLanes = 8;
  return kWidestLanes * std::clamp<Count>(kBlockCost / kWidestLanes / cost, 1, 128);
}

/// Runs the plan until `fold(summary)` returns false, and returns the number of replicates folded.
template <class Scheme, class Statistic, class Fold>
Count run_replicates(const Plan& plan, const Scheme& scheme, const Statistic& statistic, const Fold& fold,
                     Watch& watch) {
  require(plan.first >= 0 && plan.count >= 0 && plan.count <= (Count{1} << 62) - plan.first,
          "replicate indices must be between 0 and 2^62");
  const Count block_size = replicates_per_block(scheme.cost());
  const Count blocks = (plan.count + block_size - 1) / block_size;
  const Index threads = std::max<Index>(1, std::min(plan.threads, blocks / 2));

  OrderedFold<decltype(std::declval<Statistic>().take()), Fold> ordered(fold, 16 * threads);
  std::atomic<Count> next{0};
  run_on_threads(threads, watch, [&] {
    Pacer pacer(watch);
    Scheme own_scheme = scheme;
    Statistic own_statistic = statistic;
    for (Count block = next++; block < blocks && ordered.admit(block, watch); block = next++) {
      const Count begin = block * block_size;
      const Count end = std::min(begin + block_size, plan.count);
      for (Count offset = begin; offset < end; offset += kLanes) {
        const Batch batch{&plan, offset, std::min(kLanes, end - offset)};
        own_statistic.add(own_scheme.draw(batch, pacer), batch, pacer);
      }
      ordered.submit(block, own_statistic.take());
      watch.advance(end - begin);
    }
  });
  return std::min(ordered.folded() * block_size, plan.count);
}
}  // namespace inercia
