// Weighted k-means for the inside of a replicate, where scikit-learn's cannot run.
#pragma once
#include <limits>
#include <utility>

#include "inercia/base/watch.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
class Lloyd {
 public:
  /// The points and their positive masses must outlive the object.
  Lloyd(const Matrix& points, const Vector& masses, Index clusters, Pacer& pacer)
      : points_(&points), masses_(&masses), pacer_(&pacer), centres_(Matrix::Zero(clusters, points.cols())) {}

  /// Improves a partition until no point moves.
  [[nodiscard]] IndexVector consolidate(IndexVector labels) {
    iterate(labels, 0);
    return labels;
  }

  /// The best of several runs from k-means++ seeds (Arthur and Vassilvitskii 2007).
  [[nodiscard]] IndexVector best_of(Index starts, Stream& stream) {
    IndexVector best = IndexVector::Zero(points_->rows());
    double least = std::numeric_limits<double>::infinity();
    for (Index start = 0; start < starts; ++start) {
      IndexVector labels = seed(stream);
      const double inertia = iterate(labels, kSettled);
      if (inertia < least) {
        least = inertia;
        best = std::move(labels);
      }
    }
    return best;
  }

 private:
  static constexpr Index kMostIterations = 300;
  static constexpr double kSettled = 1e-4;

  [[nodiscard]] IndexVector seed(Stream& stream) {
    IndexVector labels = IndexVector::Zero(points_->rows());
    Vector nearest = Vector::Ones(points_->rows());
    for (Index cluster = 0; cluster < centres_.rows(); ++cluster) {
      double left = stream.uniform() * masses_->dot(nearest);
      Index chosen = 0;
      for (; chosen + 1 < nearest.size(); ++chosen) {
        left -= (*masses_)(chosen)*nearest(chosen);
        if (left < 0) break;
      }
      centres_.row(cluster) = points_->row(chosen);
      for (Index i = 0; i < nearest.size(); ++i) {
        const double squared = (points_->row(i) - centres_.row(cluster)).squaredNorm();
        if (cluster > 0 && squared >= nearest(i)) continue;
        nearest(i) = squared;
        labels(i) = cluster;
      }
      pacer_->spend(points_->size());
    }
    return labels;
  }

  /// Stops when the inertia within the clusters falls by no more than `tolerance` of itself, and returns it.
  double iterate(IndexVector& labels, double tolerance) {
    double inertia = std::numeric_limits<double>::infinity();
    for (Index iteration = 0; iteration < kMostIterations; ++iteration) {
      move_centres(labels);
      const double before = std::exchange(inertia, assign(labels));
      if (before - inertia <= tolerance * inertia) break;
    }
    return inertia;
  }

  /// An empty cluster keeps its centre.
  void move_centres(const IndexVector& labels) {
    Matrix sums = Matrix::Zero(centres_.rows(), centres_.cols());
    Vector totals = Vector::Zero(centres_.rows());
    for (Index i = 0; i < labels.size(); ++i) {
      sums.row(labels(i)) += (*masses_)(i)*points_->row(i);
      totals(labels(i)) += (*masses_)(i);
    }
    for (Index cluster = 0; cluster < totals.size(); ++cluster) {
      if (totals(cluster) > 0) centres_.row(cluster) = sums.row(cluster) / totals(cluster);
    }
  }

  double assign(IndexVector& labels) {
    double inertia = 0;
    for (Index i = 0; i < labels.size(); ++i) {
      double least = std::numeric_limits<double>::infinity();
      Index nearest = 0;
      for (Index cluster = 0; cluster < centres_.rows(); ++cluster) {
        const double squared = (points_->row(i) - centres_.row(cluster)).squaredNorm();
        nearest = squared < least ? cluster : nearest;
        least = std::min(least, squared);
      }
      labels(i) = nearest;
      inertia += (*masses_)(i)*least;
      pacer_->spend(centres_.size());
    }
    return inertia;
  }

  const Matrix* points_;
  const Vector* masses_;
  Pacer* pacer_;
  Matrix centres_;
};
}  // namespace inercia
