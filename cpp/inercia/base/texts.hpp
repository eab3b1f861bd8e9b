#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

// The passes over a file's text that reading it exactly adds to parsing it.
namespace inercia {
/// Finds the first row of each different text, by open addressing, in O(bytes) expected time.
/// A short text seen lately is recognised without a branch on its length, which answers would mispredict.
/// The others wait in a batch while their slots are fetched.
class FirstOccurrences {
 public:
  /// Room for `expected` different texts. It grows past that, to fewer than 2^31.
  explicit FirstOccurrences(std::size_t expected) : slots_(std::bit_ceil(2 * expected + kBatch)) {
    texts_.reserve(expected);
    rows_.reserve(expected);
  }

  /// `readable` bytes from the start of the text may be read. They must outlive this object.
  void add(std::string_view text, std::size_t readable, std::int64_t row) {
    if (text.size() > kShort) [[unlikely]] {
      defer(text, std::hash<std::string_view>{}(text), row);
      return;
    }
    std::array<char, kShort> padded;
    if (readable < kShort) [[unlikely]] {
      padded = {};
      std::ranges::copy(text, padded.begin());
    }
    const Short packed = pack({readable < kShort ? padded.data() : text.data(), text.size()});
    Short& recent = recent_[(packed.low + 3 * packed.high) * kOdd >> (64U - kRecentBits)];
    if (((recent.low ^ packed.low) | (recent.high ^ packed.high) | (recent.size ^ packed.size)) == 0) return;
    recent = packed;
    defer(text, mix(mix(packed.low) + packed.high), row);
  }

  [[nodiscard]] std::vector<std::int64_t> finish() && {
    flush();
    return std::move(rows_);
  }

 private:
  static constexpr std::size_t kShort = 16, kBatch = 32, kRecentBits = 10;
  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  struct Short {
    std::uint64_t low = 0, high = 0, size = kShort + 1;
  };
  struct Slot {
    std::uint32_t tag = 0, number = 0;  // Texts are numbered from 1.
  };
  struct Waiting {
    std::string_view text;
    std::uint32_t tag = 0;
    std::int64_t row = 0;
  };

  static std::uint64_t mix(std::uint64_t word) { return (word ^ (word >> 32U)) * kOdd; }

  /// kShort bytes from the start of the text must be readable.
  static Short pack(std::string_view text) {
    static constexpr std::array<signed char, 2 * kShort> kOnesThenZeros{-1, -1, -1, -1, -1, -1, -1, -1,
                                                                        -1, -1, -1, -1, -1, -1, -1, -1};
    std::array<std::uint64_t, 2> words{};
    std::array<std::uint64_t, 2> mask{};
    std::memcpy(words.data(), text.data(), kShort);
    std::memcpy(mask.data(), &kOnesThenZeros[kShort - text.size()], kShort);
    return {words[0] & mask[0], words[1] & mask[1], text.size()};
  }

  [[gnu::noinline]] void defer(std::string_view text, std::uint64_t hash, std::int64_t row) {
    const auto tag = static_cast<std::uint32_t>(hash >> 32U);
    __builtin_prefetch(&slots_[tag & (slots_.size() - 1)]);
    batch_[waiting_++] = {text, tag, row};
    if (waiting_ == kBatch) flush();
  }

  void flush() {
    for (std::size_t i = 0; i < waiting_; ++i) insert(batch_[i]);
    waiting_ = 0;
  }

  void insert(const Waiting& next) {
    std::size_t at = next.tag & (slots_.size() - 1);
    for (; slots_[at].number != 0; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].tag == next.tag && texts_[slots_[at].number - 1] == next.text) return;
    }
    texts_.push_back(next.text);
    rows_.push_back(next.row);
    slots_[at] = {next.tag, static_cast<std::uint32_t>(texts_.size())};
    if (2 * texts_.size() > slots_.size()) grow();
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.number == 0) continue;
      std::size_t at = slot.tag & (larger.size() - 1);
      while (larger[at].number != 0) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  std::array<Short, std::size_t{1} << kRecentBits> recent_;
  std::array<Waiting, kBatch> batch_;
  std::size_t waiting_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::string_view> texts_;
  std::vector<std::int64_t> rows_;
};

/// How often a zero and another digit, as in 007, follow the separator, a line end, a space or a quote.
[[nodiscard]] inline std::size_t count_leading_zeros(const std::uint8_t* bytes, std::size_t size,
                                                     std::uint8_t separator) {
  constexpr std::size_t kBlock = 192;  // So that a byte holds the count, and the loop is vectorised on bytes.
  std::size_t total = 0;
  for (std::size_t start = 0; start + 2 < size; start += kBlock) {
    std::uint8_t count = 0;
    for (std::size_t i = start; i < std::min(start + kBlock, size - 2); ++i) {
      const int opens = static_cast<int>(bytes[i] == separator) | static_cast<int>(bytes[i] <= '"');
      const auto digit = static_cast<std::uint8_t>(bytes[i + 2] - '0');
      count = static_cast<std::uint8_t>(
          count + (opens & static_cast<int>(bytes[i + 1] == '0') & static_cast<int>(digit < 10)));
    }
    total += count;
  }
  return total;
}
}  // namespace inercia
