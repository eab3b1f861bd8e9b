// The streams of a batch, advanced together. Each lane gives the words that its own `Stream` would, so no
// draw depends on the number of lanes.
#pragma once
#include <array>
#include <bit>
#include <utility>

#include "inercia/base/lanes.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
/// A loop should work on a local copy, which stays in registers.
class LaneStreams {
 public:
  template <class StreamOfLane>
  explicit LaneStreams(const StreamOfLane& stream_of) : state_(joined(by_lane(stream_of), kEachLane)) {}

  LaneWords next() { return state_.next(); }

  /// Advances only the lanes that are `wanted`.
  [[gnu::always_inline]] LaneWords next(LaneMask wanted) {
    const Sfc64<LaneWords> before = state_;
    const LaneWords words = state_.next();
    state_ = {select(wanted, state_.a, before.a), select(wanted, state_.b, before.b),
              select(wanted, state_.c, before.c), before.counter - std::bit_cast<LaneWords>(wanted)};
    return words;
  }

  /// `Stream::below` in each lane, from the low half of `bits`. A bound of 0 gives 0, and draws nothing.
  [[gnu::always_inline]] LaneWords below(LaneWords bounds, LaneWords bits) {
    const LaneWords products = multiply_halves(bits, bounds);
    if (!any(std::bit_cast<LaneMask>((products & UINT32_MAX) - bounds))) [[likely]] {
      return products >> 32;
    }
    LaneStreams spilled = *this;
    const LaneWords drawn = spilled.below_by_lane(bounds, bits);
    *this = spilled;
    return drawn;
  }

  /// Calls `use(lane, stream)`, for draws that take each lane its own way.
  template <class Use>
  void for_each_lane(const Use& use) {
    const auto& [a, b, c, counter] = state_;
    auto streams = by_lane([&](Index lane) { return Stream({a[lane], b[lane], c[lane], counter[lane]}); });
    for (Index lane = 0; lane < kLanes; ++lane) use(lane, streams[lane]);
    state_ = joined(streams, kEachLane);
  }

 private:
  template <class StreamOfLane>
  static std::array<Stream, kLanes> by_lane(const StreamOfLane& stream_of) {
    return [&]<Index... kLane>(std::integer_sequence<Index, kLane...>) {
      return std::array{stream_of(kLane)...};
    }(kEachLane);
  }

  template <Index... kLane>
  static Sfc64<LaneWords> joined(const std::array<Stream, kLanes>& streams,
                                 std::integer_sequence<Index, kLane...> /*lanes*/) {
    return {LaneWords{streams[kLane].a...}, LaneWords{streams[kLane].b...}, LaneWords{streams[kLane].c...},
            LaneWords{streams[kLane].counter...}};
  }

  [[gnu::noinline]] LaneWords below_by_lane(LaneWords bounds, LaneWords bits) {
    LaneWords drawn{};
    for_each_lane([&](Index lane, Stream& stream) {
      drawn[lane] = stream.below(static_cast<HalfWord>(bounds[lane]), static_cast<HalfWord>(bits[lane]));
    });
    return drawn;
  }

  Sfc64<LaneWords> state_;
};
}  // namespace inercia
