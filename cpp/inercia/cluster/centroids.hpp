// Clusters as points with masses, which is all that Ward, centroid and median linkage need.
#pragma once
#include <algorithm>
#include <vector>

#include "inercia/base/huge_vector.hpp"
#include "inercia/cluster/float_lanes.hpp"
#include "inercia/cluster/lance_williams.hpp"
#include "inercia/cluster/merges.hpp"

namespace inercia {
/// Merging i and j costs their squared distance over `give(i) + give(j)`. For Ward the give is 1 / mass,
/// which makes that the gain in inertia, and for the other methods it is 1/2.
///
/// A centroid is kept as a rounded value and a remainder. Rounded alone, it would lose the digits that tell
/// close clusters apart when they lie far from the origin, and no one centring suits every part of a cloud.
class Centroids {
 public:
  Centroids(const Matrix& points, const Indices& rows, const Vector& masses, const Vector& weights,
            Method method, Watch& watch)
      : Centroids(method, points.cols(), std::ssize(rows)) {
    for (Index k = 0; k < variables_; ++k) weights_[k / kLanes][k % kLanes] = weights(k);
    Pacer pacer(watch);
    for (Index i = 0; i < size(); ++i) {
      pacer.spend(16 * vectors());
      std::fill_n(&coordinates_[2 * i * vectors()], 2 * vectors(), Lanes{});
      std::memcpy(&coordinates_[2 * i * vectors()], &points(rows[i], 0), variables_ * sizeof(double));
      set_mass(i, masses(i));
      records_[i].position = i;
    }
  }

  /// The listed clusters, numbered anew in that order.
  [[nodiscard]] Centroids select(const Indices& clusters, Pacer& pacer) const {
    Centroids chosen(method_, variables_, std::ssize(clusters));
    chosen.weights_ = weights_;
    for (Index i = 0; i < chosen.size(); ++i) {
      std::copy_n(rounded(clusters[i]), 2 * vectors(), &chosen.coordinates_[2 * i * vectors()]);
      chosen.records_[i] = records_[clusters[i]];
      pacer.spend(16 * vectors());
    }
    return chosen;
  }

  [[nodiscard]] Index size() const { return std::ssize(records_); }
  [[nodiscard]] Index variables() const { return variables_; }
  /// The registers that one point fills. Spare lanes are zero.
  [[nodiscard]] Index vectors() const { return vectors_; }
  [[nodiscard]] const Lanes* weights() const { return weights_.data(); }
  [[nodiscard]] const Lanes* rounded(Index i) const { return &coordinates_[2 * i * vectors()]; }
  [[nodiscard]] const Lanes* remainder(Index i) const { return rounded(i) + vectors(); }
  [[nodiscard]] double coordinate(Index i, Index k) const { return entry(rounded(i), k); }
  [[nodiscard]] double mass(Index i) const { return records_[i].mass; }
  [[nodiscard]] double give(Index i) const { return records_[i].give; }
  [[nodiscard]] Index position(Index i) const { return records_[i].position; }

  /// The cost from cluster i to cluster j of `others`. It has the same bits both ways.
  [[nodiscard]] double cost(Index i, const Centroids& others, Index j) const {
    Lanes total{};
    for (Index v = 0; v < vectors(); ++v) {
      const Lanes gap = difference(i, others, j, v);
      total = multiply_add(weights_[v] * gap, gap, total);
    }
    return sum(total) / (give(i) + others.give(j));
  }

  /// Moves `kept` to the centre of the union.
  void absorb(Index kept, Index gone) {
    const double total = mass(kept) + mass(gone);
    const double share = LanceWilliams::uses_masses(method_) ? mass(gone) / total : 0.5;
    Lanes* const high = &coordinates_[2 * kept * vectors()];
    Lanes* const low = high + vectors();
    for (Index v = 0; v < vectors(); ++v) {
      // Knuth's two-sum recovers exactly what the addition rounds away.
      const Lanes step = low[v] + share * difference(gone, *this, kept, v);
      const Lanes moved = high[v] + step;
      const Lanes taken = moved - high[v];
      low[v] = (high[v] - (moved - taken)) + (step - taken);
      high[v] = moved;
    }
    set_mass(kept, total);
    records_[kept].position = std::min(position(kept), position(gone));
  }

 private:
  struct Record {
    double mass;
    double give;
    Index position;
  };

  Centroids(Method method, Index variables, Index count)
      : method_(method),
        variables_(variables),
        vectors_((variables + kLanes - 1) / kLanes),
        weights_(vectors_),
        coordinates_(2 * count * vectors_),
        records_(count) {}

  [[nodiscard]] Lanes difference(Index i, const Centroids& others, Index j, Index v) const {
    return (rounded(i)[v] - others.rounded(j)[v]) + (remainder(i)[v] - others.remainder(j)[v]);
  }

  void set_mass(Index i, double mass) {
    records_[i].mass = mass;
    records_[i].give = method_ == Method::kWard ? 1 / mass : 0.5;
  }

  Method method_;
  Index variables_;
  Index vectors_;
  std::vector<Lanes> weights_;
  HugeVector<Lanes> coordinates_;
  HugeVector<Record> records_;
};
}  // namespace inercia
