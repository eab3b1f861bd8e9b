// Single linkage. Its recurrence only takes minima, so its merges are the edges of the minimum spanning tree
// (Gower and Ross 1969), which Prim's algorithm finds without storing a table.
#pragma once
#include <algorithm>
#include <limits>
#include <vector>

#include "inercia/base/lanes.hpp"
#include "inercia/cluster/merges.hpp"

namespace inercia {
/// The shortest edge from each outside row to the growing tree. Rows that have joined stay as NaN, which
/// fails every comparison, until `drop_joined`.
class Frontier {
 public:
  explicit Frontier(Index count)
      : outside_(first_indices(count)), lengths_(count + kLanes, kJoined), ends_(count + kLanes) {
    std::fill_n(lengths_.begin(), count, kInfinity);
  }

  [[nodiscard]] const Indices& outside() const { return outside_; }
  void join(Index place) { lengths_[place] = kJoined; }
  [[nodiscard]] Merge edge(Index place) const {
    return Merge::of(lengths_[place], outside_[place], static_cast<Index>(ends_[place]));
  }

  /// Takes in the distances from the row that joined last, and returns the place of the shortest edge.
  [[nodiscard]] Index shortest_after(Index newest, const double* distances) {
    const Index count = std::ssize(outside_);
    double* const lengths = lengths_.data();
    double* const ends = ends_.data();
    const Lanes end = broadcast(newest);
    Lanes least = broadcast(kInfinity);
    for (Index t = 0; t < count; t += kLanes) {
      const Lanes offered = load(distances + t);
      Lanes length = load(lengths + t);
      if (any(offered <= length)) {
        const LaneMask better = (offered < length) | ((offered == length) & (end < load(ends + t)));
        length = select(better, offered, length);
        store(lengths + t, length);
        store(ends + t, select(better, end, load(ends + t)));
      }
      least = min(length, least);
    }
    double shortest = kInfinity;
    for (Index lane = 0; lane < kLanes; ++lane) shortest = std::min(shortest, least[lane]);
    return first_of_length(shortest);
  }

  void drop_joined() {
    Index kept = 0;
    for (Index t = 0; t < std::ssize(outside_); ++t) {
      if (std::isnan(lengths_[t])) continue;
      outside_[kept] = outside_[t];
      lengths_[kept] = lengths_[t];
      ends_[kept++] = ends_[t];
    }
    outside_.resize(kept);
    std::fill_n(lengths_.begin() + kept, kLanes, kJoined);
  }

 private:
  static constexpr double kJoined = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] Index first_of_length(double length) const {
    Index best = -1;
    // Outside rows ascend, so a later edge of the same length wins only by a lower end in the tree.
    double lower_end = kInfinity;
    for (Index t = 0; t < std::ssize(outside_); t += kLanes) {
      if (!any((load(&lengths_[t]) == length) & (load(&ends_[t]) < lower_end))) continue;
      for (Index place = t; place < t + kLanes; ++place) {
        if (lengths_[place] != length || ends_[place] >= lower_end) continue;
        best = place;
        lower_end = edge(place).first;
      }
    }
    return best;
  }

  Indices outside_;
  std::vector<double> lengths_;
  std::vector<double> ends_;
};

/// The edges between positions in `rows`, by length and then in table order. O(n^2) time, O(n) memory.
template <class Source>
[[nodiscard]] Merges spanning_tree(const Source& source, const Indices& rows, Watch& watch) {
  const Index count = std::ssize(rows);
  Frontier frontier(count);
  Pacer pacer(watch);
  auto targets = source.targets(rows, pacer);
  std::vector<double> distances(count + kLanes);
  Merges edges;
  for (Index place = 0, left = count - 1; left > 0; --left) {
    const Index newest = frontier.outside()[place];
    frontier.join(place);
    if (std::ssize(frontier.outside()) - left > 32 + left / 32) {
      frontier.drop_joined();
      Indices outside = frontier.outside();
      for (Index& position : outside) position = rows[position];
      targets = source.targets(outside, pacer);
    }
    source.measure(rows[newest], targets, 0, std::ssize(frontier.outside()), distances.data());
    place = frontier.shortest_after(newest, distances.data());
    edges.push_back(frontier.edge(place));
    pacer.spend(left * source.cost_of_one());
  }
  std::ranges::sort(edges, paced_less(pacer));
  return edges;
}
}  // namespace inercia
