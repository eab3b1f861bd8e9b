// Exact nearest neighbours among centroids, in O(n) memory.
//
// A k-d tree skips the boxes that are out of reach, and `Screen` scans the leaves that remain. The searches
// that start in one leaf travel together. So with few variables, or well-separated groups, the tree does the
// work; with many it skips nothing, and the same code is a blocked matrix product.
#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "inercia/base/threads.hpp"
#include "inercia/cluster/kd_order.hpp"
#include "inercia/cluster/screen.hpp"

namespace inercia {
/// A space for `Agglomeration`. Boxes only grow as clusters move, so build a new tree when half are gone.
class CentroidTree {
 public:
  /// Copies the `chosen` clusters, and numbers them leaf by leaf.
  CentroidTree(const Centroids& clusters, Indices chosen, Index threads, Watch& watch)
      : threads_(threads),
        watch_(&watch),
        capacity_(leaf_capacity(clusters.variables())),
        pacer_(watch),
        clusters_(clusters.select(kd_order(clusters, std::move(chosen), capacity_, pacer_), pacer_)),
        screen_(clusters_, capacity_, pacer_),
        leaf_nodes_((size() + capacity_ - 1) / capacity_),
        boxes_(4 * leaf_nodes_.size() * clusters_.vectors()),
        walk_(walk_of(clusters_)) {
    add_node(-1, 0, std::ssize(leaf_nodes_));
  }

  // The screen points into the tree.
  CentroidTree(const CentroidTree&) = delete;
  CentroidTree& operator=(const CentroidTree&) = delete;

  [[nodiscard]] Index size() const { return clusters_.size(); }
  [[nodiscard]] Index position(Index cluster) const { return clusters_.position(cluster); }
  [[nodiscard]] const Centroids& clusters() const { return clusters_; }

  [[nodiscard]] Indices live() const {
    Indices live;
    for (Index leaf = 0; leaf < std::ssize(leaf_nodes_); ++leaf) {
      live.insert(live.end(), screen_.members(leaf).begin(), screen_.members(leaf).end());
    }
    return live;
  }

  [[nodiscard]] Neighbor nearest(Index cluster) {
    search_outward({&cluster, 1}, walk_);
    return walk_.group.best(0);
  }

  /// The position of the cluster nearest to each of `others`.
  [[nodiscard]] Indices nearest_positions(const Centroids& others) const {
    Walk walk = walk_of(others);
    Indices positions(others.size());
    for (Index other = 0; other < others.size(); ++other) {
      walk.group.start({&other, 1});
      visit(0, walk.group.all(), walk);
      positions[other] = position(walk.group.best(0).index);
    }
    return positions;
  }

  /// Sets `neighbors[i]` for each i in `searchers`, which ascend. No search depends on the threads.
  void find_neighbors(const Indices& searchers, std::vector<Neighbor>& neighbors) const {
    const Index span = capacity_ * (1 + std::ssize(leaf_nodes_) / 128);
    const Index threads = std::ssize(searchers) * clusters_.vectors() < 2048 ? 1 : threads_;
    parallel_for((size() + span - 1) / span, threads, *watch_, [&](Index task) {
      Walk walk = walk_of(clusters_);
      auto next = std::ranges::lower_bound(searchers, task * span);
      while (next != searchers.end() && *next < (task + 1) * span) {
        const auto most = next + std::min(SearchGroup::kCapacity, searchers.end() - next);
        const std::span<const Index> group(next,
                                           std::lower_bound(next, most, (*next / capacity_ + 1) * capacity_));
        search_outward(group, walk);
        for (Index s = 0; s < std::ssize(group); ++s) neighbors[*next++] = walk.group.best(s);
      }
    });
  }

  [[nodiscard]] std::vector<Neighbor> first_neighbors() const {
    std::vector<Neighbor> neighbors(size());
    find_neighbors(first_indices(size()), neighbors);
    return neighbors;
  }

  /// Returns the index of the union: that of the heavier part, which moves less.
  Index merge(Index kept, Index gone) {
    if (clusters_.mass(kept) < clusters_.mass(gone)) std::swap(kept, gone);
    clusters_.absorb(kept, gone);
    screen_.update(kept);
    screen_.remove(gone);
    Index node = leaf_nodes_[kept / capacity_];
    while (node >= 0 && enclose(node, kept)) node = nodes_[node].parent;
    lower_gives(kept / capacity_);
    if (gone / capacity_ != kept / capacity_) lower_gives(gone / capacity_);
    pacer_.spend(capacity_ + 8 * clusters_.variables());
    return kept;
  }

 private:
  /// The first child of a node comes right after it.
  struct Node {
    Index parent;
    Index second_child;  // 0 in a leaf.
    Index first_leaf;
    Index split;  // The variable in which the second child lies furthest above the first.
    double give;  // The largest below, or 0 when no cluster is left.
  };

  /// What one thread needs to take searches through the tree.
  struct Walk {
    SearchGroup group;
    std::vector<float> scratch;
    Pacer pacer;
  };

  [[nodiscard]] Walk walk_of(const Centroids& searchers) const {
    return {SearchGroup(searchers, clusters_), screen_.scratch(), Pacer(*watch_)};
  }

  /// The less a tree can skip, the more a large leaf saves on visiting it.
  [[nodiscard]] static Index leaf_capacity(Index variables) {
    return std::clamp<Index>(std::bit_ceil(static_cast<std::size_t>(24 * variables)), 64, 512);
  }

  /// The lower corner, followed by the upper one.
  [[nodiscard]] Lanes* box(Index node) { return &boxes_[2 * node * clusters_.vectors()]; }
  [[nodiscard]] const Lanes* box(Index node) const { return &boxes_[2 * node * clusters_.vectors()]; }

  Index add_node(Index parent, Index first_leaf, Index leaves) {
    const Index node = std::ssize(nodes_);
    const Index vectors = clusters_.vectors();
    nodes_.push_back({parent, 0, first_leaf, 0, 0});
    if (leaves == 1) {
      leaf_nodes_[first_leaf] = node;
      std::fill_n(std::fill_n(box(node), vectors, broadcast(kInfinity)), vectors, broadcast(-kInfinity));
      for (const Index member : screen_.members(first_leaf)) enclose(node, member);
      pacer_.spend(capacity_ * clusters_.variables());
    } else {
      const Index first = add_node(node, first_leaf, first_half(leaves));
      const Index second = add_node(node, first_leaf + first_half(leaves), leaves - first_half(leaves));
      nodes_[node].second_child = second;
      nodes_[node].split = separating_variable(first, second);
      for (Index v = 0; v < vectors; ++v) {
        box(node)[v] = min(box(first)[v], box(second)[v]);
        box(node)[vectors + v] = max(box(first)[vectors + v], box(second)[vectors + v]);
      }
    }
    nodes_[node].give = largest_give(node);
    return node;
  }

  [[nodiscard]] Index separating_variable(Index first, Index second) const {
    const auto overlap = [&](Index k) {
      return entry(box(first) + clusters_.vectors(), k) - entry(box(second), k);
    };
    const auto extent = [&](Index k) {
      return entry(box(second) + clusters_.vectors(), k) - entry(box(first), k);
    };
    Index best = 0;
    for (Index k = 1; k < clusters_.variables(); ++k) {
      if (overlap(k) * extent(best) < overlap(best) * extent(k)) best = k;
    }
    return best;
  }

  /// Widens a box to hold a cluster, with room for its remainder and a searcher's. Says whether it grew.
  bool enclose(Index node, Index cluster) {
    const Index vectors = clusters_.vectors();
    Lanes* const corners = box(node);
    LaneMask grew{};
    for (Index v = 0; v < vectors; ++v) {
      const Lanes point = clusters_.rounded(cluster)[v];
      const Lanes room = abs(point) * 0x1p-51;
      grew |= (point - room < corners[v]) | (point + room > corners[vectors + v]);
      corners[v] = min(corners[v], point - room);
      corners[vectors + v] = max(corners[vectors + v], point + room);
    }
    return any(grew);
  }

  [[nodiscard]] double largest_give(Index node) const {
    const Node& here = nodes_[node];
    if (here.second_child != 0) return std::max(nodes_[node + 1].give, nodes_[here.second_child].give);
    double largest = 0;
    for (const Index member : screen_.members(here.first_leaf)) {
      largest = std::max(largest, clusters_.give(member));
      if (largest == here.give) break;  // Gives never rise.
    }
    return largest;
  }

  void lower_gives(Index leaf) {
    for (Index node = leaf_nodes_[leaf]; node >= 0; node = nodes_[node].parent) {
      const double give = largest_give(node);
      if (std::exchange(nodes_[node].give, give) == give) break;
    }
    screen_.rescale_gives(leaf, nodes_[leaf_nodes_[leaf]].give);
  }

  /// Takes those of the searches that can reach a node through it, the nearer child first.
  void visit(Index node, SearchSet searches, Walk& walk) const {
    const Node& here = nodes_[node];
    if (here.give == 0) return;
    searches = walk.group.reaching(searches, box(node), box(node) + clusters_.vectors(), here.give);
    if (searches == 0) return;
    if (here.second_child == 0) {
      screen_.scan(here.first_leaf, walk.group, searches, walk.scratch.data());
      walk.pacer.spend(std::popcount(searches) * capacity_ * clusters_.vectors());
      return;
    }
    const Index leader = walk.group.cluster(std::countr_zero(searches));
    const bool above =
        walk.group.searchers().coordinate(leader, here.split) >= entry(box(here.second_child), here.split);
    visit(above ? here.second_child : node + 1, searches, walk);
    visit(above ? node + 1 : here.second_child, searches, walk);
  }

  /// Completes the searches of clusters that share a leaf: that leaf first, then ever larger siblings.
  void search_outward(std::span<const Index> clusters, Walk& walk) const {
    walk.group.start(clusters);
    const SearchSet searches = walk.group.all();
    Index node = leaf_nodes_[clusters.front() / capacity_];
    visit(node, searches, walk);
    for (; node != 0; node = nodes_[node].parent) {
      const Index parent = nodes_[node].parent;
      visit(node == parent + 1 ? nodes_[parent].second_child : parent + 1, searches, walk);
    }
  }

  Index threads_;
  Watch* watch_;
  Index capacity_;
  Pacer pacer_;
  Centroids clusters_;
  Screen screen_;
  Indices leaf_nodes_;
  std::vector<Lanes> boxes_;
  std::vector<Node> nodes_;
  Walk walk_;
};
}  // namespace inercia
