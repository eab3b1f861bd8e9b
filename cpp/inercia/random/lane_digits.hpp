// The draws of `for_each_uniform` in every lane at once, for bounds so small that four fit in a lane.
#pragma once
#include "inercia/random/lane_streams.hpp"

namespace inercia {
inline constexpr Index kPackedDigits = 4;

namespace detail {
template <int kDigits>
[[gnu::always_inline]] inline LaneWords next_digits(LaneStreams& streams, Word bound, Word refused) {
  const LaneWords bounds = bound + LaneWords{};
  for (LaneWords bits = streams.next();;) {
    LaneWords low = bits;
    LaneWords high = bits >> 32;
    LaneWords digits{};
    for (int digit = 0; digit < kDigits; ++digit) {
      low = multiply_halves(low, bounds);
      high = multiply_halves(high, bounds) + (low >> 32);
      digits |= high >> 32 << (16 * digit);
    }
    const LaneWords rest = high << 32 | (low & UINT32_MAX);
    const auto borrows = std::bit_cast<LaneMask>((rest - refused) & ~rest);  // Negative if rest < refused.
    if (!any(borrows)) [[likely]] {
      return digits;
    }
    const LaneMask again = borrows >> 63;
    bits = select(again, streams.next(again), bits);
  }
}
}  // namespace detail

/// Writes `count` draws below a `bound` of at most 2^14, in 16 bits each, lowest first. A last register that
/// is not full is padded with `bound`.
inline void draw_packed(LaneStreams streams, Word bound, Count count, LaneWords* packed) {
  const auto refused = [](Word range) { return -range % range; };
  const Word square = bound * bound;
  for (const Word least = refused(square * square); count >= kPackedDigits; count -= kPackedDigits) {
    *packed++ = detail::next_digits<kPackedDigits>(streams, bound, least);
  }
  if (count == 0) return;
  LaneWords last = (bound * 0x0001'0001'0001'0001 << (16 * count)) + LaneWords{};
  if (count >= 2) last |= detail::next_digits<2>(streams, bound, refused(square));
  if (count % 2 == 1) last |= detail::next_digits<1>(streams, bound, refused(bound)) << (16 * (count - 1));
  *packed = last;
}
}  // namespace inercia
