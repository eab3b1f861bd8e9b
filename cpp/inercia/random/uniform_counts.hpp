// Equally likely draws, several from each word: the leading digits of a random fraction in base `bound`.
// They are exactly uniform once the few words that leave a small remainder are refused (Lemire 2019).
#pragma once
#include "inercia/base/types.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
namespace detail {
template <int kDigits, class Use>
[[gnu::always_inline]] inline void draw_digits(Stream& stream, HalfWord bound, Count words, const Use& use) {
  if (words == 0) return;  // Spares the division.
  Word range = 1;
  for (int digit = 0; digit < kDigits; ++digit) range *= bound;
  const Word refused = -range % range;
  for (; words > 0; --words) {
    Word bits = stream.next();
    while (bits * range < refused) [[unlikely]] {
      bits = stream.next();
    }
    for (int digit = 0; digit < kDigits; ++digit) {
      const __uint128_t product = static_cast<__uint128_t>(bits) * bound;
      use(static_cast<Index>(product >> 64));
      bits = static_cast<Word>(product);
    }
  }
}
}  // namespace detail

/// Calls `use(i)` `count` times, with i uniform below a positive `bound` of at most 2^30.
template <class Use>
void for_each_uniform(Stream& stream, HalfWord bound, Count count, const Use& use) {
  Stream local = stream;  // It stays in registers, where stores through `use` cannot alias it.
  if (bound <= (1 << 14)) {
    detail::draw_digits<4>(local, bound, count / 4, use);
    count %= 4;
  }
  detail::draw_digits<2>(local, bound, count / 2, use);
  detail::draw_digits<1>(local, bound, count % 2, use);
  stream = local;
}
}  // namespace inercia
