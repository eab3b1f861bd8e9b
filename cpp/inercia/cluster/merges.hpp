// From merges, in the order that an algorithm found them, to SciPy's linkage matrix.
#pragma once
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "inercia/base/watch.hpp"
#include "inercia/cluster/ties.hpp"

namespace inercia {
using Merges = std::vector<Merge>;
using Indices = std::vector<Index>;

/// 0, 1, ..., count - 1.
[[nodiscard]] inline Indices first_indices(Index count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// An ascending comparison that lets a long sort be interrupted.
[[nodiscard]] inline auto paced_less(Pacer& pacer) {
  return [&pacer](const auto& a, const auto& b) {
    pacer.spend(1);
    return a < b;
  };
}

/// Each merge's rank and its place in `found`, in the order of the plain recurrence. A rank's cost is the
/// same for tied merges, and never less than that of a merge inside either cluster. Each cluster must be
/// named by its first row, and be formed before it is used.
[[nodiscard]] inline std::vector<std::pair<Merge, Index>> rank_merges(const Merges& found, Watch& watch) {
  const Index count = std::ssize(found);
  Pacer pacer(watch);
  std::vector<std::pair<double, Index>> costs(count);
  for (Index step = 0; step < count; ++step) costs[step] = {found[step].cost, step};
  std::ranges::sort(costs, paced_less(pacer));

  std::vector<std::pair<Merge, Index>> ranked(count);
  double level = 0;
  for (const auto& [cost, step] : costs) {
    if (level < below(cost)) level = cost;
    ranked[step] = {{level, found[step].first, found[step].second}, step};
    pacer.spend(8);
  }
  std::vector<Merge> formed(count + 1, Merge{0, 0, 0});
  for (auto& [rank, step] : ranked) {
    rank = std::max({rank, formed[rank.first], formed[rank.second]}, std::less<Merge>{});
    formed[found[step].first] = rank;
    pacer.spend(8);
  }
  std::ranges::sort(ranked, paced_less(pacer));
  return ranked;
}

/// Sorts the merges of a method that cannot invert, whose costs then never fall, even by rounding.
[[nodiscard]] inline Merges in_order_of_cost(const Merges& found, Watch& watch) {
  Merges ordered;
  ordered.reserve(found.size());
  for (const auto& [rank, step] : rank_merges(found, watch)) {
    ordered.push_back({rank.cost, found[step].first, found[step].second});
  }
  return ordered;
}

/// One row for each merge: the two clusters, the cost and the number of rows. Merge i forms cluster n + i.
[[nodiscard]] inline Matrix linkage_matrix(const Merges& merges, Watch& watch) {
  const Index rows = std::ssize(merges) + 1;
  Indices parent = first_indices(2 * rows - 1);
  Matrix linkage(rows - 1, 4);
  const auto root = [&](Index node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  const auto size = [&](Index node) { return node < rows ? 1 : linkage(node - rows, 3); };
  Pacer pacer(watch);
  for (Index step = 0; step < rows - 1; ++step) {
    const Index a = root(merges[step].first);
    const Index b = root(merges[step].second);
    parent[a] = parent[b] = rows + step;
    linkage(step, 0) = std::min(a, b);
    linkage(step, 1) = std::max(a, b);
    linkage(step, 2) = merges[step].cost;
    linkage(step, 3) = size(a) + size(b);
    pacer.spend(32);
  }
  return linkage;
}
}  // namespace inercia
