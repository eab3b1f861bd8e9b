// Searches that travel through a tree together, and meet each box with one search in each lane.
#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "inercia/cluster/centroids.hpp"
#include "inercia/cluster/float_lanes.hpp"

namespace inercia {
/// One bit for each search of a group.
using SearchSet = std::uint64_t;

/// Removes the first search from a set that is not empty, and returns it.
inline Index take_first(SearchSet& searches) {
  const Index first = std::countr_zero(searches);
  searches &= searches - 1;
  return first;
}

/// Searches among `candidates` for the neighbours of clusters of `searchers`, which may be the same set.
class SearchGroup {
 public:
  static constexpr Index kCapacity = 64;

  SearchGroup(const Centroids& searchers, const Centroids& candidates)
      : searchers_(&searchers),
        candidates_(&candidates),
        points_(kCapacity / kLanes * searchers.variables()) {}

  void start(std::span<const Index> clusters) {
    const Index variables = searchers_->variables();
    size_ = std::ssize(clusters);
    for (Index s = 0; s < size_; ++s) {
      clusters_[s] = clusters[s];
      nearest_[s] = -1;
      costs_[s] = kInfinity;
      gives_[s] = searchers_->give(clusters[s]);
      for (Index k = 0; k < variables; ++k) {
        points_[s / kLanes * variables + k][s % kLanes] = searchers_->coordinate(clusters[s], k);
      }
    }
  }

  [[nodiscard]] const Centroids& searchers() const { return *searchers_; }
  [[nodiscard]] SearchSet all() const { return low_bits(size_); }
  [[nodiscard]] Index cluster(Index s) const { return clusters_[s]; }
  [[nodiscard]] double give(Index s) const { return gives_[s]; }
  [[nodiscard]] Neighbor best(Index s) const { return {nearest_[s], costs_[s]}; }

  /// Measures a candidate exactly, and keeps it if the tie rule prefers it.
  void consider(Index s, Index candidate) {
    if (searchers_ == candidates_ && candidate == clusters_[s]) return;
    const double cost = searchers_->cost(clusters_[s], *candidates_, candidate);
    if (costs_[s] < below(cost)) return;
    if (cost < below(costs_[s]) || candidates_->position(candidate) < candidates_->position(nearest_[s])) {
      nearest_[s] = candidate;
      costs_[s] = cost;
    }
  }

  /// Those of `searches` whose best could be beaten or tied in a box, where no give exceeds `give`.
  [[nodiscard]] SearchSet reaching(SearchSet searches, const Lanes* lower, const Lanes* upper,
                                   double give) const {
    constexpr double kMargin = 1 + 1e-9;  // Far above both rounding and the tolerance of ties.
    const Index variables = searchers_->variables();
    const Lanes* const weights = searchers_->weights();
    SearchSet found = 0;
    for (SearchSet left = searches; left != 0;) {
      const auto first = static_cast<unsigned>(std::countr_zero(left) / kLanes * kLanes);
      left &= ~(low_bits(kLanes) << first);
      const Lanes* const points = &points_[first / kLanes * variables];
      Lanes total{};
      for (Index k = 0; k < variables; ++k) {
        const Lanes gap =
            points[k] - min(max(points[k], broadcast(entry(lower, k))), broadcast(entry(upper, k)));
        total = multiply_add(entry(weights, k) * gap, gap, total);
      }
      const Lanes reach = load(&costs_[first]) * (load(&gives_[first]) + give) * kMargin;
      found |= SearchSet{not_greater(total, reach)} << first;
    }
    return found & searches;
  }

 private:
  const Centroids* searchers_;
  const Centroids* candidates_;
  Index size_ = 0;
  std::array<Index, kCapacity> clusters_{};
  std::array<Index, kCapacity> nearest_{};
  std::array<double, kCapacity> costs_{};
  std::array<double, kCapacity> gives_{};
  std::vector<Lanes> points_;
};
}  // namespace inercia
