// Rules out, in single precision, the clusters of a leaf that cannot beat or tie a search's best so far.
// The few that remain are measured exactly, so the screen decides the speed and never the result.
//
// With a the searcher and b a member, both taken from the leaf's own origin, b is ruled out when
//   (1 - e)(|a|^2 + |b|^2) - 2 a.b > (1 + e) best (give_a + give_b),
// where e is twice a bound on the rounding errors. The products a.b are blocked in registers.
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "inercia/cluster/centroids.hpp"
#include "inercia/cluster/search_group.hpp"

namespace inercia {
/// Leaf l starts with clusters l * capacity onward, and keeps its live ones in its first columns.
class Screen {
  static constexpr Index kVectors = 2;
  static constexpr Index kSearches = 4;

 public:
  /// The capacity of a leaf is a multiple of this.
  static constexpr Index kPanel = kVectors * kFloatLanes;

  /// Room for the single-precision coordinates of the searches in one block.
  [[nodiscard]] std::vector<float> scratch() const { return std::vector<float>(kSearches * padded()); }

  Screen(const Centroids& clusters, Index capacity, Pacer& pacer)
      : clusters_(&clusters),
        capacity_(capacity),
        error_((clusters.variables() + 16) * 0x1p-23),
        leaves_((clusters.size() + capacity - 1) / capacity),
        frames_(leaves_.size() * 2 * clusters.vectors()),
        panels_(leaves_.size() * capacity / kPanel * lines()),
        members_(first_indices(clusters.size())),
        columns_(members_),
        rounded_(padded()) {
    // The last panel in use may have spare columns, which are multiplied but never considered.
    std::fill_n(&panels_[(clusters.size() - 1) / kPanel * lines()], lines(), Line{});
    for (Index leaf = 0; leaf < std::ssize(leaves_); ++leaf) {
      leaves_[leaf].count = std::min(capacity, clusters.size() - leaf * capacity);
      choose_frame(leaf);
      for (const Index member : members(leaf)) update(member);
      pacer.spend(4 * capacity * padded());
    }
  }

  [[nodiscard]] std::span<const Index> members(Index leaf) const {
    return std::span(members_).subspan(leaf * capacity_, leaves_[leaf].count);
  }

  /// Takes note that a cluster has moved, or gained mass.
  void update(Index cluster) {
    const Index leaf = cluster / capacity_;
    const Index column = columns_[cluster];
    const double norm = localise(*clusters_, cluster, leaf, rounded_.data());
    set(column, 0, norm < kFar ? (1 - error_) * norm : -kInfinity);
    set_give(cluster);
    for (Index k = 0; k < clusters_->variables(); ++k) set(column, 2 + k, -2 * rounded_[k]);
  }

  /// Changes a leaf's unit of gives once the largest left is so small that the floats would lose the others.
  void rescale_gives(Index leaf, double largest) {
    if (largest == 0 || largest > 1e-10 * leaves_[leaf].give) return;
    leaves_[leaf].give = largest;
    for (const Index member : members(leaf)) set_give(member);
  }

  void remove(Index cluster) {
    const Index leaf = cluster / capacity_;
    const Index last = members_[leaf * capacity_ + --leaves_[leaf].count];
    columns_[last] = columns_[cluster];
    members_[columns_[last]] = last;
    update(last);
  }

  /// Lets each search consider the members of the leaf that it cannot rule out.
  void scan(Index leaf, SearchGroup& group, SearchSet searches, float* scratch) const {
    while (std::popcount(searches) >= kSearches) scan_block<kSearches>(leaf, group, searches, scratch);
    if (std::popcount(searches) >= 2) scan_block<2>(leaf, group, searches, scratch);
    if (searches != 0) scan_block<1>(leaf, group, searches, scratch);
  }

 private:
  /// Squared lengths from here up could overflow a float, so nothing is ruled out for them.
  static constexpr double kFar = 1e30;
  /// More than all that a float can lose to underflow.
  static constexpr double kTiny = 1e-30;

  using Line = std::array<FloatLanes, kVectors>;

  struct Leaf {
    Index count = 0;
    double scale = 1;  // Of squared lengths, so that the members' are at most 1.
    double give = 0;   // The unit of the members' gives.
  };

  /// One search's side of the test: b is ruled out when (1 - e)|b|^2 - 2 a.b + slope give_b > limit.
  struct Test {
    float slope;
    float limit;
  };

  /// A panel has a line of squared lengths, a line of gives, and a line of -2 b for each variable.
  [[nodiscard]] Index lines() const { return 2 + clusters_->variables(); }
  [[nodiscard]] Index padded() const { return clusters_->vectors() * kLanes; }

  void set(Index column, Index line, double value) {
    panels_[column / kPanel * lines() + line][column % kPanel / kFloatLanes][column % kFloatLanes] =
        static_cast<float>(value);
  }

  void set_give(Index cluster) {
    set(columns_[cluster], 1, std::max(clusters_->give(cluster) / leaves_[cluster / capacity_].give, kTiny));
  }

  void choose_frame(Index leaf) {
    const Index vectors = clusters_->vectors();
    Lanes* const origin = &frames_[2 * leaf * vectors];
    Lanes* const factors = origin + vectors;
    std::copy_n(clusters_->rounded(members(leaf)[members(leaf).size() / 2]), vectors, origin);
    for (Index v = 0; v < vectors; ++v) factors[v] = sqrt(clusters_->weights()[v]);
    double largest = 1e-290;
    for (const Index member : members(leaf)) {
      largest = std::max(largest, localise(*clusters_, member, leaf, rounded_.data()));
      leaves_[leaf].give = std::max(leaves_[leaf].give, clusters_->give(member));
    }
    leaves_[leaf].scale = 1 / largest;
    for (Index v = 0; v < vectors; ++v) factors[v] /= std::sqrt(largest);
  }

  /// Writes a cluster's coordinates in the frame of a leaf, and returns their squared length.
  double localise(const Centroids& from, Index cluster, Index leaf, float* out) const {
    const Index vectors = from.vectors();
    const Lanes* const origin = &frames_[2 * leaf * vectors];
    const Lanes* const point = from.rounded(cluster);
    Lanes norm{};
    for (Index v = 0; v < vectors; ++v) {
      const Lanes local = ((point[v] - origin[v]) + point[vectors + v]) * origin[vectors + v];
      store_rounded(out + v * kLanes, local);
      norm = multiply_add(local, local, norm);
    }
    return sum(norm);
  }

  [[nodiscard]] Test test_for(const SearchGroup& group, Index search, double norm, const Leaf& leaf) const {
    const double reach = group.best(search).cost * (1 + error_);
    const double limit = reach * group.give(search) * leaf.scale - (1 - error_) * norm + kTiny;
    return {static_cast<float>(-reach * leaf.give * leaf.scale),
            static_cast<float>(norm < kFar ? limit : kInfinity)};
  }

  /// Takes `kCount` searches off `waiting`, and scans the leaf for them.
  template <Index kCount>
  void scan_block(Index leaf, SearchGroup& group, SearchSet& waiting, float* scratch) const {
    const Leaf& frame = leaves_[leaf];
    const Index stride = padded();
    const Index variables = clusters_->variables();
    std::array<Index, kCount> searches;
    std::array<double, kCount> norms;
    std::array<Test, kCount> tests;
    for (Index s = 0; s < kCount; ++s) {
      searches[s] = take_first(waiting);
      norms[s] = localise(group.searchers(), group.cluster(searches[s]), leaf, scratch + s * stride);
      tests[s] = test_for(group, searches[s], norms[s], frame);
    }
    const Line* panel = &panels_[leaf * capacity_ / kPanel * lines()];
    for (Index start = 0; start < frame.count; start += kPanel, panel += lines()) {
      const std::array<Line, kCount> sums = products<kCount>(panel, variables, scratch, stride);
      const auto present = static_cast<unsigned>(low_bits(std::min(frame.count - start, kPanel)));
#pragma GCC unroll 4
      for (Index s = 0; s < kCount; ++s) {
        unsigned open = survivors(sums[s], panel[1], tests[s]) & present;
        while (open != 0) {
          group.consider(searches[s], members_[leaf * capacity_ + start + std::countr_zero(open)]);
          tests[s] = test_for(group, searches[s], norms[s], frame);
          open &= (open - 1) & survivors(sums[s], panel[1], tests[s]);
        }
      }
    }
  }

  template <Index kCount>
  [[nodiscard]] static std::array<Line, kCount> products(const Line* panel, Index variables,
                                                         const float* points, Index stride) {
    std::array<Line, kCount> sums;
    for (Index s = 0; s < kCount; ++s) {
      for (Index v = 0; v < kVectors; ++v) sums[s][v] = panel[0][v];
    }
    for (Index k = 0; k < variables; ++k) {
      for (Index s = 0; s < kCount; ++s) {
        const FloatLanes coordinate = broadcast_float(points[s * stride + k]);
        for (Index v = 0; v < kVectors; ++v)
          sums[s][v] = multiply_add(coordinate, panel[2 + k][v], sums[s][v]);
      }
    }
    return sums;
  }

  [[nodiscard]] static unsigned survivors(const Line& sums, const Line& gives, Test test) {
    unsigned bits = 0;
    for (Index v = 0; v < kVectors; ++v) {
      const FloatLanes side = multiply_add(broadcast_float(test.slope), gives[v], sums[v]);
      bits |= not_greater(side, broadcast_float(test.limit)) << static_cast<unsigned>(v * kFloatLanes);
    }
    return bits;
  }

  const Centroids* clusters_;
  Index capacity_;
  double error_;
  std::vector<Leaf> leaves_;
  std::vector<Lanes> frames_;  // Each leaf's origin, then its factor for each variable.
  HugeVector<Line> panels_;
  Indices members_;  // The cluster in each column.
  Indices columns_;  // The column of each cluster.
  std::vector<float> rounded_;
};
}  // namespace inercia
