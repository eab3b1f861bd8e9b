// The cost of merging each pair of clusters, stored condensed and updated by the recurrence.
#pragma once
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "inercia/base/threads.hpp"
#include "inercia/cluster/given_distances.hpp"
#include "inercia/cluster/lance_williams.hpp"

namespace inercia {
/// A space for `Agglomeration`. Clusters stand in the order of their first rows. O(n^2) memory.
class CostTable {
 public:
  /// `source` gives squared distances to the geometric methods. Ward's costs are gains in inertia.
  template <class Source>
  CostTable(const Source& source, const Indices& rows, Vector masses, Method method, Index threads,
            Watch& watch)
      : method_(method),
        masses_(std::move(masses)),
        live_(first_indices(size())),
        positions_(live_),
        costs_(allocate(size() * (size() - 1) / 2)),
        pacer_(watch) {
    lay_out();
    fill(source, rows, size() * size() * source.cost_of_one() < (1 << 22) ? 1 : threads, watch);
    for (Index i = 0; i < size(); ++i) find_first_neighbors(i);
  }

  [[nodiscard]] Index size() const { return masses_.size(); }
  [[nodiscard]] Index position(Index cluster) const { return positions_[cluster]; }
  [[nodiscard]] const std::vector<Neighbor>& first_neighbors() const { return neighbors_; }

  /// Merges all reciprocal neighbours in one sweep that also packs the table, for as long as they are many.
  /// Sweeps run along rows, where single merges must walk down columns. Call it before any `merge`.
  void merge_in_sweeps(Merges& merges) {
    while (size() > 32) {
      std::vector<Pair> pairs;
      for (Index a = 0; a < size(); ++a) {
        const Index b = neighbors_[a].index;
        if (a < b && neighbors_[b].index == a) pairs.push_back({a, b, recurrence_for(a, b)});
      }
      if (std::ssize(pairs) <= size() / 24) return;
      for (const Pair& pair : pairs)
        merges.push_back({at(pair.a, pair.b), position(pair.a), position(pair.b)});
      sweep(pairs);
    }
  }

  [[nodiscard]] Neighbor nearest(Index cluster) {
    if (cluster == newest_) return nearest_to_newest_;
    const Index place = place_of(cluster);
    Neighbor best;
    for (Index t = 0; t < place; ++t) {
      if (t + kLookAhead < place) __builtin_prefetch(&at(live_[t + kLookAhead], cluster));
      offer(best, live_[t], at(live_[t], cluster));
    }
    for (Index t = place + 1; t < std::ssize(live_); ++t) offer(best, live_[t], at(cluster, live_[t]));
    pacer_.spend(std::ssize(live_));
    return best;
  }

  /// Returns the index of the union.
  Index merge(Index one, Index other) {
    const Index a = std::min(one, other);
    const Index b = std::max(one, other);
    const LanceWilliams recurrence = recurrence_for(a, b);
    const Index place_a = place_of(a);
    const Index place_b = place_of(b);
    live_.erase(live_.begin() + place_b);
    Neighbor best;
    const auto update = [&](Index c, double& to_a, double to_b) {
      to_a = recurrence(to_a, to_b, masses_(c));
      offer(best, c, to_a);
    };
    for (Index t = 0; t < place_a; ++t) {
      if (t + kLookAhead < place_a) {
        __builtin_prefetch(&at(live_[t + kLookAhead], a));
        __builtin_prefetch(&at(live_[t + kLookAhead], b));
      }
      update(live_[t], at(live_[t], a), at(live_[t], b));
    }
    for (Index t = place_a + 1; t < place_b; ++t) {
      if (t + kLookAhead < place_b) __builtin_prefetch(&at(live_[t + kLookAhead], b));
      update(live_[t], at(a, live_[t]), at(live_[t], b));
    }
    for (Index t = place_b; t < std::ssize(live_); ++t) update(live_[t], at(a, live_[t]), at(b, live_[t]));
    masses_(a) += masses_(b);
    newest_ = a;
    nearest_to_newest_ = best;
    pacer_.spend(2 * std::ssize(live_));
    return a;
  }

 private:
  using Buffer = std::unique_ptr<double, decltype(&std::free)>;

  struct Pair {
    Index a;
    Index b;
    LanceWilliams recurrence;
  };

  /// Asks for huge pages: with small ones, every step down a column misses the address cache as well.
  [[nodiscard]] static Buffer allocate(Index count) {
    constexpr std::size_t kHugePage = 1 << 21;
    const std::size_t bytes = (count + 1) * sizeof(double);
    const std::size_t page = bytes < kHugePage ? 64 : kHugePage;
    Buffer buffer(static_cast<double*>(std::aligned_alloc(page, (bytes + page - 1) / page * page)),
                  &std::free);
    if (!buffer) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (page == kHugePage) madvise(buffer.get(), bytes, MADV_HUGEPAGE);
#endif
    return buffer;
  }

  /// Candidates come in ascending order, so the first of those that tie stays.
  static void offer(Neighbor& best, Index candidate, double cost) {
    if (cost < below(best.cost)) [[unlikely]] {
      best = {candidate, cost};
    }
  }

  template <class Source>
  void fill(const Source& source, const Indices& rows, Index threads, Watch& watch) {
    constexpr Index kBand = 32;
    const auto targets = source.targets(rows);
    const Eigen::ArrayXd inverse_masses = masses_.array().inverse();
    parallel_for((size() + kBand - 1) / kBand, threads, watch, [&](Index band) {
      Pacer pacer(watch);
      const Index stretch = source.stretch();
      for (Index start = band * kBand / stretch * stretch; start < size(); start += stretch) {
        const Index end = std::min(start + stretch, size());
        for (Index i = band * kBand; i < std::min((band + 1) * kBand, end - 1); ++i) {
          const Index begin = std::max(start, i + 1);
          Eigen::Map<Eigen::ArrayXd> costs(&at(i, begin), end - begin);
          source.measure(rows[i], targets, begin, end, costs.data());
          if (method_ == Method::kWard)
            costs /= inverse_masses(i) + inverse_masses.segment(begin, end - begin);
          pacer.spend(costs.size() * source.cost_of_one());
        }
      }
    });
  }

  void lay_out() {
    offsets_.resize(size());
    for (Index i = 0; i < size(); ++i) offsets_[i] = condensed_offset(size(), i);
    neighbors_.assign(size(), {});
    bounds_.assign(size(), kInfinity);
  }

  /// Offers each cost in row i to both of its clusters. Rows must come in ascending order.
  void find_first_neighbors(Index i) {
    const Index count = size();
    const double* const row = &at(i, i + 1);
    const double* const bounds = bounds_.data();
    Neighbor best = neighbors_[i];
    const auto offer_both = [&](Index j) {
      offer(best, j, row[j - i - 1]);
      offer(neighbors_[j], i, row[j - i - 1]);
      bounds_[j] = below(neighbors_[j].cost);
    };
    Index j = i + 1;
    for (; j + kLanes <= count; j += kLanes) {
      if (!any(load(row + j - i - 1) < max(load(bounds + j), broadcast(below(best.cost))))) continue;
      for (Index lane = 0; lane < kLanes; ++lane) offer_both(j + lane);
    }
    for (; j < count; ++j) offer_both(j);
    neighbors_[i] = best;
    pacer_.spend(count - i);
  }

  /// Rewrites the table in place: a new row needs only old rows from its own on, and ends before the next.
  void sweep(const std::vector<Pair>& pairs) {
    const Index old_size = size();
    const Indices old_offsets = offsets_;
    const Vector old_masses = masses_;
    for (const Pair& pair : pairs) {
      masses_(pair.a) += masses_(pair.b);
      live_[pair.b] = -1;
    }
    std::erase(live_, -1);
    const Indices kept = std::exchange(live_, first_indices(std::ssize(live_)));
    masses_ = masses_(kept).eval();
    for (Index i = 0; i < size(); ++i) positions_[i] = positions_[kept[i]];
    lay_out();

    double* const costs = costs_.get();
    std::vector<double> row(old_size);
    std::span<const Pair> later = pairs;
    for (Index i = 0; i < size(); ++i) {
      const Index c = kept[i];
      std::copy(costs + old_offsets[c] + c + 1, costs + old_offsets[c] + old_size, row.begin() + c + 1);
      if (!later.empty() && later.front().a == c) {
        const auto [a, b, recurrence] = later.front();
        later = later.subspan(1);
        for (Index j = a + 1; j < b; ++j) {
          if (j + kLookAhead < b) __builtin_prefetch(costs + old_offsets[j + kLookAhead] + b);
          row[j] = recurrence(row[j], costs[old_offsets[j] + b], old_masses(j));
        }
        const Index offset = old_offsets[b];
        for (Index j = b + 1; j < old_size; ++j)
          row[j] = recurrence(row[j], costs[offset + j], old_masses(j));
      }
      const double mass = masses_(i);
      for (const auto& [a, b, recurrence] : later) row[a] = recurrence(row[a], row[b], mass);
      for (Index j = i + 1, offset = offsets_[i]; j < size(); ++j) costs[offset + j] = row[kept[j]];
      find_first_neighbors(i);
    }
  }

  [[nodiscard]] LanceWilliams recurrence_for(Index a, Index b) {
    return {method_, masses_(a), masses_(b), at(a, b)};
  }
  [[nodiscard]] double& at(Index i, Index j) { return costs_.get()[offsets_[i] + j]; }
  [[nodiscard]] Index place_of(Index cluster) const {
    return std::ranges::lower_bound(live_, cluster) - live_.begin();
  }

  Method method_;
  Vector masses_;
  Indices live_;
  Indices positions_;
  Indices offsets_;
  std::vector<Neighbor> neighbors_;
  std::vector<double> bounds_;  // What a cost must be under to replace each neighbour.
  Buffer costs_;
  Pacer pacer_;
  Index newest_ = -1;
  Neighbor nearest_to_newest_;
};
}  // namespace inercia
