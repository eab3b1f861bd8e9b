#pragma once
#include <utility>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
/// Running sums for the mean and covariance of each of many points. Feed it deviations from the observed
/// points: they are small, so their raw sums lose no digits.
class PointMoments {
 public:
  PointMoments(Index points, Index axes) : axes_(axes), sums_(terms(axes), points) {}

  /// The weight, the deviation on each axis, then their products for (0, 0), (1, 0), (1, 1), (2, 0)...
  static Index terms(Index axes) { return 1 + axes + axes * (axes + 1) / 2; }

  /// `deviations` is axes by points, and zero wherever a point's weight is.
  void add(const LaneMatrix& deviations, const Lanes* weights, Pacer& pacer) {
    const Index points = sums_.cols();
    add_multiple(sums_.row(0), broadcast(1), weights, points);
    for (Index a = 0, term = 1 + axes_; a < axes_; ++a) {
      const Lanes* first = deviations.row(a);
      add_multiple(sums_.row(1 + a), broadcast(1), first, points);
      for (Index b = 0; b <= a; ++b) {
        const Lanes* second = deviations.row(b);
        Lanes* products = sums_.row(term++);
        for (Index i = 0; i < points; ++i) products[i] = multiply_add(first[i], second[i], products[i]);
      }
      pacer.spend(a * points);
    }
  }

  /// The sums, terms by points. They start again from zero.
  Matrix take() {
    Matrix totals(sums_.rows(), sums_.cols());
    for (Index i = 0; i < totals.size(); ++i) totals(i) = sum(std::exchange(sums_.row(0)[i], Lanes{}));
    return totals;
  }

 private:
  Index axes_;
  LaneMatrix sums_;
};
}  // namespace inercia
