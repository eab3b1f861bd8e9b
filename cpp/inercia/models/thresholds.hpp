#pragma once
#include <algorithm>
#include <cmath>

#include "inercia/models/segment.hpp"

namespace inercia::segmentation {
/// Where the missing values start.
[[nodiscard]] inline Index count_present(Entries entries) {
  return std::ranges::lower_bound(entries, kMissing, {}, &Entry::rank) - entries.begin();
}

/// Tries every cut of `entries`, with the rows of `ahead` always in the first child.
template <bool kOneDimension>
void scan_thresholds(const Segment& node, Entries ahead, Entries entries, Split& best) {
  const Index dimensions = kOneDimension ? 1 : node.dimensions();
  std::vector<double> many(kOneDimension ? 0 : dimensions);
  double only = 0;
  double* sums = kOneDimension ? &only : many.data();
  Size part;
  const auto add = [&](Entry entry) {
    const Row& row = node.rows[entry.row];
    sums[kOneDimension ? 0 : row.dimension] += row.value;
    part.add(row.weight, row.count);
  };
  std::ranges::for_each(ahead, add);
  double to_beat = best.gain + node.tie();
  double first = 0;
  double last = 0;
  Index tried = 0;
  for (Index cut = 1; cut < std::ssize(entries); ++cut) {
    __builtin_prefetch(node.rows + entries[std::min(cut + 24, std::ssize(entries) - 1)].row);
    add(entries[cut - 1]);
    if (entries[cut - 1].rank == entries[cut].rank || !node.allows(part)) continue;
    last = part.count;
    if (tried++ == 0) first = last;
    const double gain = node.gain(sums, part.weight, dimensions);
    if (gain > to_beat) [[unlikely]] {
      to_beat = gain + node.tie();
      best.gain = gain;
      best.cut = cut;
      best.missing_first = !ahead.empty();
    }
  }
  if (tried == 0) return;
  const double total = node.size.count;
  best.thresholds = std::max<double>(best.thresholds, tried);
  best.span = std::max(best.span, std::log(last / (total - last) * (total - first) / first));
}

/// The best threshold, the lowest of equals, with missing values on either side or alone. O(rows).
[[nodiscard]] inline Split best_threshold(const Segment& node, Entries entries) {
  const auto scan = node.dimensions() == 1 ? &scan_thresholds<true> : &scan_thresholds<false>;
  Split best;
  scan(node, {}, entries, best);
  if (const Index present = count_present(entries); present < std::ssize(entries)) {
    scan(node, entries.subspan(present), entries.first(present), best);
    best.scans = 2;
  }
  return best;
}
}  // namespace inercia::segmentation
