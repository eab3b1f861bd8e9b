#pragma once
#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace inercia {
/// Leaves elements uninitialised, because clearing gigabytes is one step that Ctrl-C cannot interrupt. Asks
/// for huge pages, because with small ones each scattered read also misses the cache of addresses.
template <class T>
struct HugeAllocator {
  using value_type = T;
  static constexpr std::size_t kHugePage = 1U << 21U;

  [[nodiscard]] static T* allocate(std::size_t count) {
    const std::size_t bytes =
        (count * sizeof(T) + alignment(count) - 1) / alignment(count) * alignment(count);
    void* const memory = ::operator new(bytes, std::align_val_t{alignment(count)});
#ifdef MADV_HUGEPAGE
    if (alignment(count) == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  static void deallocate(T* memory, std::size_t count) {
    ::operator delete(memory, std::align_val_t{alignment(count)});
  }
  static void construct(T* element) { ::new (static_cast<void*>(element)) T; }
  bool operator==(const HugeAllocator&) const = default;

 private:
  [[nodiscard]] static std::size_t alignment(std::size_t count) {
    return count * sizeof(T) < kHugePage / 2 ? alignof(T) : kHugePage;
  }
};

template <class T>
using HugeVector = std::vector<T, HugeAllocator<T>>;
}  // namespace inercia
