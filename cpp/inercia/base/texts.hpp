#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

// Passes over text: the distinct cells of a column, and what reading a file exactly adds to parsing it.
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
    const Short packed = pack(text, readable);
    Short& recent = recent_[packed.place()];
    if (recent.is(packed)) return;
    recent = packed;
    defer(text, packed.hash(), row);
  }

  /// In place of `add`, for a caller who needs each text's number at once: from 0, by first occurrence.
  [[nodiscard]] std::uint32_t number(std::string_view text, std::size_t readable, std::int64_t row) {
    if (text.size() > kShort) return insert({text, tag_of(std::hash<std::string_view>{}(text)), row});
    const Short packed = pack(text, readable);
    Short& recent = recent_[packed.place()];
    if (!recent.is(packed)) [[unlikely]] {
      recent = packed;
      recent.number = insert({text, tag_of(packed.hash()), row});
    }
    return recent.number;
  }

  /// Returns the texts in the order of their bytes, and changes their `numbers` to match. -1 stays.
  [[nodiscard]] std::vector<std::string_view> sort(std::span<std::int32_t> numbers) const {
    std::vector<std::int32_t> order(texts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::int32_t number) { return texts_[number]; });
    std::vector<std::string_view> sorted;
    std::vector<std::int32_t> places(order.size() + 1, -1);
    for (const std::int32_t number : order) {
      places[number + 1] = static_cast<std::int32_t>(sorted.size());
      sorted.push_back(texts_[number]);
    }
    for (std::int32_t& number : numbers) number = places[number + 1];
    return sorted;
  }

  [[nodiscard]] std::vector<std::int64_t> finish() && {
    flush();
    return std::move(rows_);
  }

 private:
  static constexpr std::size_t kShort = 16, kBatch = 32, kRecentBits = 10;
  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  struct Short {
    std::uint64_t low = 0, high = 0;
    std::uint32_t size = kShort + 1, number = 0;

    [[nodiscard]] std::size_t place() const { return (low + 3 * high) * kOdd >> (64U - kRecentBits); }
    [[nodiscard]] std::uint64_t hash() const { return mix(mix(low) + high); }
    [[nodiscard]] bool is(const Short& other) const {
      return ((low ^ other.low) | (high ^ other.high) | (size ^ other.size)) == 0;
    }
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

  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32U); }

  static Short pack(std::string_view text, std::size_t readable) {
    static constexpr std::array<signed char, 2 * kShort> kOnesThenZeros{-1, -1, -1, -1, -1, -1, -1, -1,
                                                                        -1, -1, -1, -1, -1, -1, -1, -1};
    std::array<std::uint64_t, 2> words{};
    std::array<std::uint64_t, 2> mask{};
    std::array<char, kShort> padded;
    if (readable < kShort) [[unlikely]] {
      padded = {};
      std::ranges::copy(text, padded.begin());
    }
    std::memcpy(words.data(), readable < kShort ? padded.data() : text.data(), kShort);
    std::memcpy(mask.data(), &kOnesThenZeros[kShort - text.size()], kShort);
    return {words[0] & mask[0], words[1] & mask[1], static_cast<std::uint32_t>(text.size())};
  }

  [[gnu::noinline]] void defer(std::string_view text, std::uint64_t hash, std::int64_t row) {
    const std::uint32_t tag = tag_of(hash);
    __builtin_prefetch(&slots_[tag & (slots_.size() - 1)]);
    batch_[waiting_++] = {text, tag, row};
    if (waiting_ == kBatch) flush();
  }

  void flush() {
    for (std::size_t i = 0; i < waiting_; ++i) insert(batch_[i]);
    waiting_ = 0;
  }

  std::uint32_t insert(const Waiting& next) {
    std::size_t at = next.tag & (slots_.size() - 1);
    for (; slots_[at].number != 0; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].tag == next.tag && texts_[slots_[at].number - 1] == next.text)
        return slots_[at].number - 1;
    }
    texts_.push_back(next.text);
    rows_.push_back(next.row);
    slots_[at] = {next.tag, static_cast<std::uint32_t>(texts_.size())};
    if (2 * texts_.size() > slots_.size()) grow();
    return static_cast<std::uint32_t>(texts_.size() - 1);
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
