// What the tests of a table measure in each replicate, besides its spectrum. Larger is more extreme.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "inercia/linalg/lane_projection.hpp"
#include "inercia/linalg/lane_svd.hpp"
#include "inercia/resample/subset_schemes.hpp"

namespace inercia {
/// The likelihood-ratio statistic G = 2 sum n_ij log(n_ij / e_ij) of a table of counts.
class LikelihoodRatio {
 public:
  explicit LikelihoodRatio(Index cols) : column_totals_(cols), small_(kSmall) {
    for (Index count = 1; count < kSmall; ++count) small_[count] = count * std::log(count);
  }

  [[nodiscard]] static Index size() { return 1; }

  std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& pacer) {
    std::ranges::fill(column_totals_, Lanes{});
    row_totals_.assign(table.rows(), Lanes{});
    Lanes total{};
    for (Index i = 0; i < table.rows(); ++i) {
      for (Index j = 0; j < table.cols(); ++j) {
        row_totals_[i] += table(i, j);
        column_totals_[j] += table(i, j);
      }
      total += row_totals_[i];
    }
    for (Index lane = 0; lane < kLanes; ++lane) {
      value_[0][lane] = 2 * (total[lane] < 1e5 ? by_entropies(table, lane, total[lane])
                                               : by_ratios(table, lane, total[lane]));
      pacer.spend(16 * table.rows() * table.cols());
    }
    return value_;
  }

 private:
  static constexpr Index kSmall = 4096;

  [[nodiscard]] double x_log_x(double count) const {
    return count < kSmall ? small_[static_cast<Index>(count)] : count * std::log(count);
  }

  /// Looks its logarithms up, but subtracts terms of size n log n.
  [[nodiscard]] double by_entropies(const LaneMatrix& table, Index lane, double total) const {
    double half = x_log_x(total);
    for (const Lanes& column : column_totals_) half -= x_log_x(column[lane]);
    for (Index i = 0; i < table.rows(); ++i) {
      double row = -x_log_x(row_totals_[i][lane]);
      for (Index j = 0; j < table.cols(); ++j) row += x_log_x(table(i, j)[lane]);
      half += row;
    }
    return std::max(half, 0.0);
  }

  /// Subtracting each cell's excess, which sums to zero, cancels the rounding of its expected count.
  [[nodiscard]] double by_ratios(const LaneMatrix& table, Index lane, double total) const {
    double half = 0;
    for (Index i = 0; i < table.rows(); ++i) {
      const double share = row_totals_[i][lane] / total;
      for (Index j = 0; j < table.cols(); ++j) {
        const double count = table(i, j)[lane];
        const double expected = share * column_totals_[j][lane];
        half += (count > 0 ? count * std::log1p((count - expected) / expected) : 0) - (count - expected);
      }
    }
    return std::max(half, 0.0);
  }

  std::vector<Lanes> row_totals_, column_totals_;
  std::vector<double> small_;
  std::array<Lanes, 1> value_{};
};

/// The share of a wide matrix's sum of squares on its first axis, once some directions are projected out.
class LeadingShare {
 public:
  /// The rows of `left` and of `right` are orthonormal directions. Both must outlive the measure.
  LeadingShare(const Matrix& left, const Matrix& right) : projection_(left, right), svd_(left.cols(), 1) {}

  [[nodiscard]] static Index size() { return 1; }

  std::span<const Lanes> evaluate(const LaneMatrix& matrix, Pacer& pacer) {
    svd_.decompose(projection_.remove(matrix, pacer), pacer);
    value_[0] = svd_.eigenvalue(0) * inverse_or_zero(svd_.total());
    return value_;
  }

 private:
  LaneProjection projection_;
  LaneSvd svd_;
  std::array<Lanes, 1> value_{};
};

/// Minus the sum of the distances between the members of a subset.
class Closeness {
 public:
  /// `distances` is square, and must outlive the measure.
  explicit Closeness(const MatrixView& distances) : distances_(&distances) {}

  [[nodiscard]] static Index size() { return 1; }

  std::span<const Lanes> evaluate(const Subsets& subsets, Pacer& pacer) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      double spread = 0;
      for (Index a = 1; a < subsets.cols(); ++a) {
        for (Index b = 0; b < a; ++b) spread += (*distances_)(subsets(lane, a), subsets(lane, b));
        pacer.spend(a);
      }
      value_[0][lane] = -spread;
    }
    return value_;
  }

 private:
  const MatrixView* distances_;
  std::array<Lanes, 1> value_{};
};
}  // namespace inercia
