// Weighted k-means by Lloyd's iterations. Each point has a lane, and distances are sums of squared
// differences, which keep their digits far from the origin. O(points * variables * clusters) an iteration.
#pragma once
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "inercia/base/lanes.hpp"
#include "inercia/base/watch.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
struct Clustering {
  IndexVector labels;
  Matrix centres;
  double inertia = std::numeric_limits<double>::infinity();
  Index iterations = 0;
};

/// A run ends when no point moves, or the squared shifts of the centres add up to no more than `tolerance`
/// times the mean variance.
struct Stopping {
  Index iterations = 300;
  double tolerance = 1e-4;
};

class Lloyd {
 public:
  /// The masses are positive. The points must outlive the object, which threads may share.
  Lloyd(const MatrixView& points, const VectorView& masses)
      : points_(points.data(), points.rows(), points.cols(), Eigen::OuterStride<>(points.outerStride())),
        masses_(masses),
        blocks_((points.rows() + kRows - 1) / kRows),
        turned_(blocks_ * points.cols()) {
    for (Index i = 0; i < points.rows(); ++i) {
      for (Index j = 0; j < points.cols(); ++j) {
        turned_[i / kRows * points.cols() + j][i % kRows / kLanes][i % kLanes] = points(i, j);
      }
    }
    const Matrix mean = moved(IndexVector::Zero(points.rows()), points.topRows(1));
    Vector squares(blocks_ * kRows);
    const Vector far = Vector::Constant(squares.size(), kFar);
    variance_ = come_closer(mean.data(), far, squares) / masses_.sum() / static_cast<double>(points.cols());
  }

  /// Centres drawn among the points. With `spread`, each is the best of a few that are drawn in proportion to
  /// their squared distances from the earlier ones: greedy k-means++ (Arthur and Vassilvitskii 2007).
  [[nodiscard]] Matrix seeds(Index clusters, bool spread, Stream& stream, Pacer& pacer) const {
    const Index count = points_.rows();
    Matrix centres(clusters, points_.cols());
    Vector nearest = Vector::Constant(blocks_ * kRows, kFar);
    Vector tried(nearest.size());
    Vector best(nearest.size());
    std::vector<double> reached(count);
    for (Index cluster = 0; cluster < clusters; ++cluster) {
      const bool greedy = spread && cluster > 0;
      double total = 0;
      for (Index i = 0; i < count; ++i) {
        reached[i] = total += masses_(i) * (greedy ? nearest(i) : static_cast<double>(nearest(i) > 0));
      }
      const Index trials = greedy ? 2 + static_cast<Index>(std::log(static_cast<double>(clusters))) : 1;
      double least = 0;
      for (Index trial = 0; trial < trials; ++trial) {
        const Index chosen =
            std::lower_bound(reached.begin(), reached.end() - 1, stream.uniform() * total) - reached.begin();
        const double inertia = come_closer(points_.row(chosen).data(), nearest, tried);
        if (trial == 0 || inertia < kClearly * least) {
          least = inertia;
          centres.row(cluster) = points_.row(chosen);
          best.swap(tried);
        }
        pacer.spend(points_.size());
      }
      nearest.swap(best);
    }
    return centres;
  }

  [[nodiscard]] Clustering run(Matrix centres, Stopping stopping, Pacer& pacer) const {
    Clustering found{IndexVector::Constant(blocks_ * kRows, -1), std::move(centres)};
    Vector squares(blocks_ * kRows);
    for (bool settled = false; assign(found, squares, pacer) && !settled;) {
      fill_empty(found, squares);
      const Matrix before = std::exchange(found.centres, moved(found.labels, found.centres));
      settled = ++found.iterations >= stopping.iterations ||
                (found.centres - before).squaredNorm() <= stopping.tolerance * variance_;
    }
    found.labels.conservativeResize(points_.rows());
    found.inertia = weighted(squares);
    return found;
  }

  /// Improves a partition until no point moves.
  [[nodiscard]] IndexVector consolidate(const IndexVector& labels, Index clusters, Pacer& pacer) const {
    return run(moved(labels, points_.row(0).replicate(clusters, 1)), {1000, 0}, pacer).labels;
  }

  /// Whether a run beats an earlier one by more than rounding.
  [[nodiscard]] static bool improves(const Clustering& later, const Clustering& earlier) {
    return earlier.labels.size() == 0 || later.inertia < kClearly * earlier.inertia;
  }

 private:
  static constexpr Index kVectors = 4, kRows = kVectors * kLanes;
  static constexpr double kFar = std::numeric_limits<double>::max(), kClearly = 1 - 1e-12;
  using Block = std::array<Lanes, kVectors>;

  template <Index kCentres>
  [[nodiscard, gnu::always_inline]] std::array<Block, kCentres> distances(Index block,
                                                                          const double* centres) const {
    std::array<Block, kCentres> sums{};
    const Index width = points_.cols();
    for (Index j = 0; j < width; ++j) {
      const Block& cells = turned_[block * width + j];
#pragma GCC unroll 8
      for (Index k = 0; k < kCentres * kVectors; ++k) {
        const Lanes offset = cells[k % kVectors] - centres[k / kVectors * width + j];
        Lanes& sum = sums[k / kVectors][k % kVectors];
        sum = multiply_add(offset, offset, sum);
      }
    }
    return sums;
  }

  [[nodiscard]] double weighted(const Vector& squares) const {
    return squares.head(masses_.size()).dot(masses_);
  }

  /// Writes each point's least squared distance once `centre` is added, and returns the inertia.
  double come_closer(const double* centre, const Vector& nearest, Vector& closer) const {
    for (Index block = 0; block < blocks_; ++block) {
      const Block squares = distances<1>(block, centre)[0];
      for (Index v = 0, i = block * kRows; v < kVectors; ++v, i += kLanes) {
        store(&closer(i), min(squares[v], load(nearest.data() + i)));
      }
    }
    return weighted(closer);
  }

  /// Gives each point its nearest centre, and tells whether any changed.
  bool assign(Clustering& found, Vector& squares, Pacer& pacer) const {
    bool changed = false;
    const Index clusters = found.centres.rows();
    for (Index block = 0; block < blocks_; ++block) {
      Block least;
      least.fill(broadcast(kFar));
      std::array<LaneMask, kVectors> labels{};
      const auto compare = [&](Index cluster, const Block& tried) {
#pragma GCC unroll 4
        for (Index v = 0; v < kVectors; ++v) {
          labels[v] = tried[v] < least[v] ? LaneMask{} + cluster : labels[v];
          least[v] = min(tried[v], least[v]);
        }
      };
      for (Index cluster = 0; cluster + 1 < clusters; cluster += 2) {
        const auto [first, second] = distances<2>(block, found.centres.row(cluster).data());
        compare(cluster, first);
        compare(cluster + 1, second);
      }
      if (clusters % 2 == 1)
        compare(clusters - 1, distances<1>(block, found.centres.row(clusters - 1).data())[0]);
      const Index start = block * kRows;
      const std::size_t bytes = std::min(kRows, points_.rows() - start) * sizeof(Index);
      changed = changed || std::memcmp(&found.labels(start), labels.data(), bytes) != 0;
      std::memcpy(&found.labels(start), labels.data(), sizeof labels);
      std::memcpy(&squares(start), least.data(), sizeof least);
      pacer.spend(kVectors * found.centres.size());
    }
    return changed;
  }

  /// An empty cluster takes the point that is farthest from its centre, if any is off one. That may empty
  /// another.
  void fill_empty(Clustering& found, Vector& squares) const {
    std::vector<Index> sizes(found.centres.rows());
    for (Index i = 0; i < points_.rows(); ++i) ++sizes[found.labels(i)];
    for (Index farthest = 0;;) {
      const auto empty = std::ranges::find(sizes, 0);
      if (empty == sizes.end() || squares.head(points_.rows()).maxCoeff(&farthest) == 0) return;
      --sizes[std::exchange(found.labels(farthest), empty - sizes.begin())];
      ++*empty;
      squares(farthest) = 0;
    }
  }

  /// The mean of each cluster, from offsets to one of its points, so that equal points are their own mean.
  [[nodiscard]] Matrix moved(const IndexVector& labels, Matrix centres) const {
    const Index width = points_.cols();
    Matrix sums = Matrix::Zero(centres.rows(), width);
    Vector totals = Vector::Zero(centres.rows());
    for (Index i = 0; i < points_.rows(); ++i) {
      const Index cluster = labels(i);
      const double mass = masses_(i);
      if (totals(cluster) == 0) centres.row(cluster) = points_.row(i);
      totals(cluster) += mass;
      double* __restrict sum = sums.row(cluster).data();
      const double* origin = centres.row(cluster).data();
      const double* point = points_.row(i).data();
      for (Index j = 0; j < width; ++j) sum[j] += mass * (point[j] - origin[j]);
    }
    for (Index cluster = 0; cluster < totals.size(); ++cluster) {
      if (totals(cluster) > 0) centres.row(cluster) += sums.row(cluster) / totals(cluster);
    }
    return centres;
  }

  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> points_;
  Vector masses_;
  Index blocks_;
  std::vector<Block> turned_;  // For each block of points, each variable.
  double variance_ = 0;
};
}  // namespace inercia
