#pragma once
#include <algorithm>
#include <cmath>

#include "inercia/cluster/leaves.hpp"
#include "inercia/cluster/point_distances.hpp"

namespace inercia {
/// The power of two that brings `largest` to about 2^300, where its square cannot overflow and those of
/// numbers 240 orders of magnitude smaller do not vanish.
[[nodiscard]] inline int headroom(double largest) {
  return largest > 0 ? std::min(300 - std::ilogb(largest), 1000) : 0;
}

/// A copy of the variables that have weight, in the form that `PointDistances` needs for the metric.
struct Observations {
  Matrix points;
  Vector weights;
  int exponent = 0;  // Distances are the true ones divided by 2 to this power.

  Observations(MatrixView all_points, VectorView all_weights, Metric metric, Watch& watch) {
    require(all_weights.size() == all_points.cols(), "Need one variable weight for each column.");
    require_weights(all_weights);
    Indices columns;
    for (Index k = 0; k < all_points.cols(); ++k) {
      if (all_weights(k) > 0) columns.push_back(k);
    }
    weights = all_weights(columns);
    points.resize(all_points.rows(), weights.size());
    if (metric == Metric::kHamming || metric == Metric::kCorrelation) {
      normalise_weights(weights);
      weights /= weights.sum();
    }
    Pacer pacer(watch);
    double largest = 0;
    for (Index i = 0; i < points.rows(); ++i) {
      require((all_points.row(i) * 0).sum() == 0, "The points must be finite.");
      for (Index k = 0; k < points.cols(); ++k) points(i, k) = all_points(i, columns[k]);
      if (metric == Metric::kCorrelation) standardise(points.row(i));
      largest = std::max(largest, points.row(i).cwiseAbs().maxCoeff());
      pacer.spend(8 * points.cols());
    }
    if (metric == Metric::kEuclidean) {
      const int lift = headroom(largest);
      const double scale = std::ldexp(1.0, lift);
      for (auto row : points.rowwise()) {
        row *= scale;
        pacer.spend(row.size());
      }
      exponent = normalise_weights(weights) - lift;
    }
  }

 private:
  /// Between rows of mean 0 and length 1, half the squared distance is 1 - r.
  void standardise(Matrix::RowXpr row) const {
    row.array() -= double{row(0)};
    const double range = row.cwiseAbs().maxCoeff();
    require(range > 0, "A constant row has no correlation with the others.");
    row /= range;
    row.array() -= row.dot(weights);
    row /= std::sqrt(row.cwiseAbs2().dot(weights));
    require(row.allFinite(), "The values are too large to compute with. Rescale them.");
  }
};
}  // namespace inercia
