// Every replicate has its own generator, a pure function of (seed, stream, index).
#pragma once
#include <array>
#include <cstdint>

namespace inercia {
using Word = std::uint64_t;
using HalfWord = std::uint32_t;

/// Philox4x64-10 (Salmon, Moraes, Dror and Shaw 2011).
[[nodiscard]] inline std::array<Word, 4> philox(std::array<Word, 4> counter, std::array<Word, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const __uint128_t first = static_cast<__uint128_t>(0xD2E7470EE14C6C93) * counter[0];
    const __uint128_t second = static_cast<__uint128_t>(0xCA5A826395121157) * counter[2];
    counter = {static_cast<Word>(second >> 64) ^ counter[1] ^ key[0], static_cast<Word>(second),
               static_cast<Word>(first >> 64) ^ counter[3] ^ key[1], static_cast<Word>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return counter;
}

/// Doty-Humphrey's SFC64, on one word or on a register of them.
template <class Words>
struct Sfc64 {
  Words a, b, c, counter;

  Words next() {
    const Words result = a + b + counter;
    *this = {b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + result, counter + 1};
    return result;
  }
};

/// A generator whose whole state is the Philox block of `index` under the key (seed, stream).
class Stream : public Sfc64<Word> {
 public:
  Stream(Word seed, Word stream, Word index) : Stream(philox({index, 0, 0, 0}, {seed, stream})) {}
  explicit Stream(std::array<Word, 4> state) : Sfc64{state[0], state[1], state[2], state[3]} {}

  /// Uniform, strictly between 0 and 1.
  double uniform() { return (static_cast<double>(static_cast<std::int64_t>(next() >> 12)) + 0.5) * 0x1p-52; }

  /// Exactly uniform below a positive `bound`, from the fresh `bits` and rarely from more (Lemire 2019).
  HalfWord below(HalfWord bound, HalfWord bits) {
    Word product = Word{bits} * bound;
    while (static_cast<HalfWord>(product) < bound && static_cast<HalfWord>(product) < -bound % bound)
        [[unlikely]] {
      product = (next() >> 32) * bound;
    }
    return static_cast<HalfWord>(product >> 32);
  }

  /// Calls `use(stream, i, bits)` for each i below `count`, with 32 fresh bits each time. The stream passed
  /// is a local copy: it stays in registers, where stores through `use` cannot alias it.
  template <class Use>
  [[gnu::always_inline]] void for_each_half_word(std::int64_t count, const Use& use) {
    Stream local = *this;
    std::int64_t i = 0;
    for (; i + 1 < count; i += 2) {
      const Word bits = local.next();
      use(local, i, static_cast<HalfWord>(bits));
      use(local, i + 1, static_cast<HalfWord>(bits >> 32));
    }
    if (i < count) use(local, i, static_cast<HalfWord>(local.next()));
    *this = local;
  }
};
}  // namespace inercia
