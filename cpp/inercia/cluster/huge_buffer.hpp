#pragma once
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "inercia/base/types.hpp"

namespace inercia {
using HugeBuffer = std::unique_ptr<double, decltype(&std::free)>;

/// Uninitialised doubles, on huge pages where the system has them. With small ones, every step down a
/// column of a large table also misses the cache of addresses.
[[nodiscard]] inline HugeBuffer allocate_huge(Index count) {
  constexpr std::size_t kHugePage = 1 << 21;
  const std::size_t bytes = count * sizeof(double);
  const std::size_t page = bytes < 8 * kHugePage ? alignof(std::max_align_t) : kHugePage;
  HugeBuffer buffer(static_cast<double*>(std::aligned_alloc(page, (bytes + page - 1) / page * page)),
                    &std::free);
  if (!buffer) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (page == kHugePage) madvise(buffer.get(), bytes, MADV_HUGEPAGE);
#endif
  return buffer;
}
}  // namespace inercia
