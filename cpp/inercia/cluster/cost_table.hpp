// The cost of merging each pair of clusters, stored condensed and updated by the recurrence.
//
// A cluster's costs to later ones lie along its row, and are handled in lanes. Those to earlier ones lie
// down its column, each on its own cache line, and take most of the time.
#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "inercia/base/huge_vector.hpp"
#include "inercia/base/threads.hpp"
#include "inercia/cluster/given_distances.hpp"
#include "inercia/cluster/lance_williams.hpp"

namespace inercia {
/// A space for `Agglomeration`. Clusters stand in the order of their first rows. O(n^2) memory.
class CostTable {
 public:
  /// `source` gives squared distances to the geometric methods. Ward's costs are gains in inertia.
  template <class Source>
  CostTable(const Source& source, const Indices& rows, const Vector& masses, Method method, Index threads,
            Watch& watch)
      : method_(method),
        positions_(first_indices(masses.size())),
        costs_(size() * (size() - 1) / 2 + kLanes),
        pacer_(watch) {
    lay_out(masses);
    std::fill_n(costs_.end() - kLanes, kLanes, 0);
    fill(source, rows, size() * size() * source.cost_of_one() < 4'000'000 ? 1 : threads, watch);
    for (Index i = 0; i < size(); ++i) find_first_neighbor(i);
  }

  [[nodiscard]] Index size() const { return std::ssize(positions_); }
  [[nodiscard]] Index position(Index cluster) const { return positions_[cluster]; }
  [[nodiscard]] const std::vector<Neighbor>& first_neighbors() const { return neighbors_; }

  /// Merges all reciprocal neighbours in one sweep along the rows, which also packs the table, and repeats
  /// for as long as they are many. Only for methods that cannot invert, and before any `merge`.
  void merge_in_sweeps(Merges& merges) {
    while (size() > 32) {
      std::vector<Pair> pairs;
      for (Index a = 0; a < size(); ++a) {
        const Index b = neighbors_[a].index;
        if (a < b && neighbors_[b].index == a) pairs.push_back({a, b, recurrence_for(a, b)});
      }
      if (std::ssize(pairs) <= size() / 14) return;
      for (const Pair& pair : pairs)
        merges.push_back({at(pair.a, pair.b), position(pair.a), position(pair.b)});
      sweep(pairs);
    }
  }

  [[nodiscard]] Neighbor nearest(Index cluster) {
    if (cluster == newest_) return nearest_to_newest_;
    const Index place = place_of(cluster);
    Cheapest cheapest;
    for (Index t = 0; t < place; ++t) {
      if (t + kLookAhead < place) __builtin_prefetch(&at(live_[t + kLookAhead], cluster));
      cheapest.offer(live_[t], at(live_[t], cluster));
    }
    return nearest_later(cluster, cheapest);
  }

  /// The nearest of the later clusters, if any beats `cheapest`.
  [[nodiscard]] Neighbor nearest_later(Index cluster, Cheapest cheapest = Cheapest()) {
    for (Index j = cluster + 1; j < size(); j += kLanes) cheapest.offer(j, load(&at(cluster, j)), present(j));
    pacer_.spend(size());
    return cheapest.best();
  }

  /// Returns the index of the union.
  Index merge(Index one, Index other) {
    const Index a = std::min(one, other);
    const Index b = std::max(one, other);
    const LanceWilliams recurrence = recurrence_for(a, b);
    const Index place_a = place_of(a);
    const Index place_b = place_of(b);
    Cheapest cheapest;
    const auto update = [&](Index c, double& to_a) {
      to_a = recurrence(to_a, at(c, b), masses_[c]);
      cheapest.offer(c, to_a);
    };
    for (Index t = 0; t < place_a; ++t) {
      if (t + kLookAhead < place_a) {
        __builtin_prefetch(&at(live_[t + kLookAhead], a));
        __builtin_prefetch(&at(live_[t + kLookAhead], b));
      }
      update(live_[t], at(live_[t], a));
    }
    for (Index t = place_a + 1; t < place_b; ++t) {
      if (t + kLookAhead < place_b) __builtin_prefetch(&at(live_[t + kLookAhead], b));
      update(live_[t], at(a, live_[t]));
    }
    double* const row_a = &at(a, b);
    const double* const row_b = &at(b, b);
    const double* const masses = &masses_[b];
    for (Index step = 1, end = size() - b; step < end; step += kLanes) {
      const Lanes mass = load(masses + step);
      const Lanes before = load(row_a + step);
      const Lanes after = select(mass > 0, recurrence(before, load(row_b + step), mass), before);
      store(row_a + step, after);
      cheapest.offer(b + step, after, mass > 0);
    }
    masses_[a] += std::exchange(masses_[b], 0);
    live_.erase(live_.begin() + place_b);
    newest_ = a;
    nearest_to_newest_ = cheapest.best();
    pacer_.spend(2 * size());
    return a;
  }

 private:
  struct Pair {
    Index a;
    Index b;
    LanceWilliams recurrence;
  };

  [[nodiscard]] double& at(Index i, Index j) { return costs_[offsets_[i] + j]; }
  [[nodiscard]] LaneMask present(Index first) const { return load(&masses_[first]) > 0; }
  [[nodiscard]] Index place_of(Index cluster) const {
    return std::ranges::lower_bound(live_, cluster) - live_.begin();
  }
  [[nodiscard]] LanceWilliams recurrence_for(Index a, Index b) {
    return {method_, masses_[a], masses_[b], at(a, b)};
  }

  void lay_out(const Vector& masses) {
    live_ = first_indices(size());
    offsets_.resize(size());
    for (Index i = 0; i < size(); ++i) offsets_[i] = condensed_offset(size(), i);
    masses_.assign(size() + kLanes, 0);
    std::ranges::copy(masses, masses_.begin());
    neighbors_.resize(size());
    column_costs_.assign(size() + kLanes, kInfinity);
    column_rows_.resize(size() + kLanes);
  }

  template <class Source>
  void fill(const Source& source, const Indices& rows, Index threads, Watch& watch) {
    constexpr Index kBand = 32;
    const auto targets = source.targets(rows, pacer_);
    const Eigen::ArrayXd gives = Eigen::Map<const Eigen::ArrayXd>(masses_.data(), size()).inverse();
    parallel_for((size() + kBand - 1) / kBand, threads, watch, [&](Index band) {
      Pacer pacer(watch);
      const Index stretch = source.stretch();
      for (Index start = band * kBand / stretch * stretch; start < size(); start += stretch) {
        const Index end = std::min(start + stretch, size());
        for (Index i = band * kBand; i < std::min((band + 1) * kBand, end - 1); ++i) {
          const Index begin = std::max(start, i + 1);
          Eigen::Map<Eigen::ArrayXd> costs(&at(i, begin), end - begin);
          source.measure(rows[i], targets, begin, end, costs.data());
          if (method_ == Method::kWard) costs /= gives(i) + gives.segment(begin, end - begin);
          pacer.spend(costs.size() * source.cost_of_one());
        }
      }
    });
  }

  /// Finds cluster i's neighbour, and offers i to the later ones. Rows must come in ascending order.
  void find_first_neighbor(Index i) {
    const double* const row = &at(i, i + 1);
    const double* const masses = &masses_[i + 1];
    double* const costs = &column_costs_[i + 1];
    double* const rows = &column_rows_[i + 1];
    const Lanes here = broadcast(static_cast<double>(i));
    Cheapest cheapest({static_cast<Index>(column_rows_[i]), column_costs_[i]});
    for (Index step = 0, end = size() - i - 1; step < end; step += kLanes) {
      const Lanes offered = load(row + step);
      cheapest.offer(i + 1 + step, offered, load(masses + step) > 0);
      const LaneMask better = offered < below(load(costs + step));
      if (!any(better)) continue;
      store(costs + step, select(better, offered, load(costs + step)));
      store(rows + step, select(better, here, load(rows + step)));
    }
    neighbors_[i] = cheapest.best();
    pacer_.spend(size() - i);
  }

  /// Rewrites the table in place: a new row needs only old rows from its own on, and ends before the next.
  void sweep(std::span<const Pair> pairs) {
    const Index old_size = size();
    const Indices old_offsets = offsets_;
    const std::vector<double> old_masses = masses_;
    for (const Pair& pair : pairs) masses_[pair.a] += std::exchange(masses_[pair.b], 0);
    Indices kept = live_;
    std::erase_if(kept, [&](Index c) { return masses_[c] == 0; });
    for (Index i = 0; i < std::ssize(kept); ++i) positions_[i] = positions_[kept[i]];
    positions_.resize(kept.size());
    lay_out(Eigen::Map<const Vector>(masses_.data(), old_size)(kept));

    double* const costs = costs_.data();
    Vector row(old_size);
    for (Index i = 0; i < size(); ++i) {
      const Index c = kept[i];
      std::copy_n(costs + old_offsets[c] + c + 1, old_size - c - 1, row.data() + c + 1);
      if (!pairs.empty() && pairs.front().a == c) {
        const auto [a, b, recurrence] = pairs.front();
        pairs = pairs.subspan(1);
        for (Index j = a + 1; j < b; ++j) {
          if (j + kLookAhead < b) __builtin_prefetch(costs + old_offsets[j + kLookAhead] + b);
          row(j) = recurrence(row(j), costs[old_offsets[j] + b], old_masses[j]);
        }
        for (Index j = b + 1, from = old_offsets[b]; j < old_size; ++j) {
          row(j) = recurrence(row(j), costs[from + j], old_masses[j]);
        }
      }
      const double mass = masses_[i];
      for (const auto& [a, b, recurrence] : pairs) row(a) = recurrence(row(a), row(b), mass);
      for (Index j = i + 1, end = size(), to = offsets_[i]; j < end; ++j) costs[to + j] = row(kept[j]);
      find_first_neighbor(i);
    }
  }

  Method method_;
  Indices positions_;
  HugeVector<double> costs_;
  Pacer pacer_;
  Indices live_;
  Indices offsets_;
  std::vector<double> masses_;  // 0 for clusters that are gone, and in the lanes past the last.
  std::vector<Neighbor> neighbors_;
  // The least cost in each column so far, and its row as a double, to share a lane mask with the cost.
  std::vector<double> column_costs_;
  std::vector<double> column_rows_;
  Index newest_ = -1;
  Neighbor nearest_to_newest_;
};
}  // namespace inercia
