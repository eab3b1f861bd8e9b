// Three ways to choose merges, which share one cache of nearest neighbours.
//
// Unless the method can invert, a union is never nearer to a third cluster than both its parts were, and
// the tie rule keeps this true of tied costs. So a neighbour stays the nearest until it merges, and two
// clusters that are each other's neighbours may merge at any time (Bruynooghe 1977; Murtagh 1983).
#pragma once
#include <algorithm>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "inercia/cluster/merges.hpp"

namespace inercia {
/// Merges the clusters of a space, which has `size()`, `position(i)`, `first_neighbors()`, `nearest(i)` and
/// `merge(i, j)`, and records each merge. Rounds also need `find_neighbors(clusters, out)`.
template <class Space>
class Agglomeration {
 public:
  Agglomeration(Space& space, Merges& merges)
      : space_(&space),
        merges_(&merges),
        live_(space.size()),
        neighbors_(space.first_neighbors()),
        changed_(live_, 0),
        searched_(live_, 0) {}

  /// Follows neighbours until two are reciprocal: at most three searches a merge, whatever the data.
  void merge_along_chains(Index target) {
    Indices chain;
    std::vector<std::uint8_t> chained(space_->size(), 0);
    const auto cut_to = [&](Index length) {
      for (; std::ssize(chain) > length; chain.pop_back()) chained[chain.back()] = 0;
    };
    while (live_ > target) {
      if (chain.empty()) {
        while (!is_live(chain_start_)) ++chain_start_;
        chain.push_back(chain_start_);
      }
      const Index tip = chain.back();
      chained[tip] = 1;
      if (!is_current(tip)) search(tip);
      const Index next = neighbors_[tip].index;
      if (chained[next] == 0) {
        chain.push_back(next);
        continue;
      }
      // Only costs that agree to rounding can close a longer loop, and then any of its links will do.
      cut_to(next == chain[chain.size() - 2] ? std::ssize(chain) - 2 : 0);
      search(merge(tip));
    }
  }

  /// Merges all reciprocal pairs, then searches anew for many clusters at once. Where a round yields little
  /// (a line with growing gaps, a hub that is everybody's neighbour), chains take a turn.
  void merge_in_rounds(Index target) {
    Indices wanted;
    while (true) {
      const Index before = live_;
      for (Index i = 0; i < space_->size(); ++i) {
        if (is_current(i) && is_current(neighbors_[i].index) && neighbors_[neighbors_[i].index].index == i) {
          merge(i);
        }
      }
      if (live_ <= target) return;
      list_wanted(wanted);
      if (before - live_ <= std::ssize(wanted) / 16 + live_ / 1024) {
        merge_along_chains(std::max(target, live_ - 1 - live_ / 8));
        if (live_ <= target) return;
        list_wanted(wanted);
      }
      space_->find_neighbors(wanted, neighbors_);
      for (const Index i : wanted) searched_[i] = clock_;
    }
  }

  /// Always merges the cheapest pair, as methods that can invert require. The younger cluster of each pair,
  /// or the earlier if neither has merged, holds a place in the queue that is no later than the pair's.
  void merge_cheapest_first(Index target) {
    struct Place {
      Merge pair;
      Index cluster;
      Index searched;
      bool operator<(const Place& other) const { return other.pair.precedes(pair); }
    };
    std::priority_queue<Place> queue;
    const auto enqueue = [&](Index i) { queue.push({pair_of(i), i, searched_[i]}); };
    for (Index i = 0; i < space_->size(); ++i) enqueue(i);
    while (live_ > target) {
      const Place top = queue.top();
      queue.pop();
      if (!is_live(top.cluster) || top.searched != searched_[top.cluster]) continue;
      const Index cluster = is_current(top.cluster) ? merge(top.cluster) : top.cluster;
      search_own_pairs(cluster);
      if (neighbors_[cluster].index >= 0) enqueue(cluster);
    }
  }

 private:
  static constexpr Index kGone = std::numeric_limits<Index>::max();

  [[nodiscard]] bool is_live(Index i) const { return changed_[i] != kGone; }

  /// Whether neither the cluster nor its neighbour has merged since the search.
  [[nodiscard]] bool is_current(Index i) const {
    return changed_[i] <= searched_[i] && changed_[neighbors_[i].index] <= searched_[i];
  }

  [[nodiscard]] Merge pair_of(Index i) const {
    return Merge::of(neighbors_[i].cost, space_->position(i), space_->position(neighbors_[i].index));
  }

  /// Lists the new clusters, and the outdated ones that are some cluster's neighbour. The rest can wait.
  void list_wanted(Indices& wanted) const {
    std::vector<std::uint8_t> chosen(space_->size(), 0);
    for (Index i = 0; i < space_->size(); ++i) {
      if (is_current(i)) chosen[neighbors_[i].index] = 1;
    }
    wanted.clear();
    for (Index i = 0; i < space_->size(); ++i) {
      if (is_live(i) && (changed_[i] > searched_[i] || (chosen[i] != 0 && !is_current(i))))
        wanted.push_back(i);
    }
  }

  void search(Index i) {
    neighbors_[i] = space_->nearest(i);
    searched_[i] = clock_;
  }

  /// Searches at least the pairs that a cluster holds a place for, which can spare a table its columns.
  void search_own_pairs(Index i) {
    if constexpr (requires { space_->nearest_later(i); }) {
      if (changed_[i] == 0) {
        neighbors_[i] = space_->nearest_later(i);
        searched_[i] = clock_;
        return;
      }
    }
    search(i);
  }

  /// Merges a cluster with its neighbour, and returns the index of the union.
  Index merge(Index i) {
    const Index j = neighbors_[i].index;
    merges_->push_back(pair_of(i));
    const Index kept = space_->merge(i, j);
    changed_[i] = changed_[j] = kGone;
    changed_[kept] = ++clock_;
    --live_;
    return kept;
  }

  Space* space_;
  Merges* merges_;
  Index live_;
  Index clock_ = 0;
  Index chain_start_ = 0;
  std::vector<Neighbor> neighbors_;
  Indices changed_;
  Indices searched_;
};
}  // namespace inercia
