// The order of a k-d tree: each half of a range of leaves holds the clusters on one side of a median.
#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "inercia/cluster/centroids.hpp"

namespace inercia {
/// The variable with the largest weighted variance in a sample of the clusters.
[[nodiscard]] inline Index widest_variable(const Centroids& clusters, std::span<const Index> range) {
  constexpr Index kSample = 32;
  const auto sampled = [&](Index s) { return clusters.rounded(range[s * std::ssize(range) / kSample]); };
  Index widest = 0;
  double largest = 0;
  for (Index v = 0; v < clusters.vectors(); ++v) {
    Lanes total{};
    Lanes squares{};
    for (Index s = 1; s < kSample; ++s) {
      const Lanes gap = sampled(s)[v] - sampled(0)[v];
      total += gap;
      squares += gap * gap;
    }
    const Lanes spread = (squares - total * total / double{kSample}) * clusters.weights()[v];
    for (Index lane = 0; lane < kLanes; ++lane) {
      if (spread[lane] <= largest) continue;
      largest = spread[lane];
      widest = v * kLanes + lane;
    }
  }
  return widest;
}

/// Of `leaves` leaves under a node, how many are under its first child.
[[nodiscard]] inline Index first_half(Index leaves) { return (leaves + 1) / 2; }

/// Reorders `order` so that each run of `capacity` clusters is a leaf. O(n log n).
[[nodiscard]] inline Indices kd_order(const Centroids& clusters, Indices order, Index capacity,
                                      Pacer& pacer) {
  struct Key {
    double value;
    Index cluster;
    bool operator<(const Key& other) const { return value < other.value; }
  };
  std::vector<Key> keys;
  std::vector<std::span<Index>> pending{order};
  while (!pending.empty()) {
    const std::span<Index> range = pending.back();
    pending.pop_back();
    if (std::ssize(range) <= capacity) continue;
    const Index k = widest_variable(clusters, range);
    keys.resize(range.size());
    for (Index t = 0; t < std::ssize(range); ++t) {
      keys[t] = {clusters.coordinate(range[t], k), range[t]};
      pacer.spend(16);
    }
    const Index middle = capacity * first_half((std::ssize(range) + capacity - 1) / capacity);
    std::nth_element(keys.begin(), keys.begin() + middle, keys.end());
    std::ranges::transform(keys, range.begin(), &Key::cluster);
    pending.push_back(range.subspan(middle));
    pending.push_back(range.first(middle));
  }
  return order;
}
}  // namespace inercia
