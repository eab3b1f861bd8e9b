#pragma once
#include <cstdlib>
#include <memory>
#include <new>

#include "inercia/base/types.hpp"

namespace inercia {
/// Working memory that starts as zeros. A copy is fresh zeros too: it is for another thread to work in.
/// No page is touched before its first use, so a huge one cannot delay an interrupt.
template <class Entry>
class Scratch {
 public:
  explicit Scratch(Index size) : size_(size), block_(std::calloc(size + 1, sizeof(Entry))) {
    if (!block_) throw std::bad_alloc();
    void* start = block_.get();
    std::size_t room = (size + 1) * sizeof(Entry);
    data_ = static_cast<Entry*>(std::align(sizeof(Entry), size * sizeof(Entry), start, room));
  }

  Scratch(const Scratch& other) : Scratch(other.size_) {}
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(const Scratch&) = delete;
  Scratch& operator=(Scratch&&) noexcept = default;
  ~Scratch() = default;

  [[nodiscard]] Entry* data() { return data_; }
  [[nodiscard]] const Entry* data() const { return data_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  Index size_;
  std::unique_ptr<void, Free> block_;
  Entry* data_;
};
}  // namespace inercia
