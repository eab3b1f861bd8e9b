// What TableSpectrum and LeadingShare measure, for sparse tables with no more columns than rows. The lanes
// are solved one after the other.
#pragma once
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "inercia/factor/sparse_residuals.hpp"
#include "inercia/factor/table_spectrum.hpp"
#include "inercia/linalg/sparse_eigenpairs.hpp"
#include "inercia/resample/sparse_schemes.hpp"

namespace inercia {
class SparseSpectrum {
 public:
  /// Finds `axes` eigenvalues, and reports the first `reported`. Only the weights of `geometry` apply.
  SparseSpectrum(Index rows, Index cols, Index axes, Index reported, Geometry geometry = {})
      : geometry_(std::move(geometry)),
        rows_(rows),
        axes_(axes),
        points_(rows + cols),
        values_(reported + 1) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  /// The total inertia, then the leading eigenvalues.
  std::span<const Lanes> evaluate(SparseDraw tables, Pacer& pacer) {
    tables_ = tables;
    std::ranges::fill(points_.totals, Lanes{});
    for (Index lane = 0; lane < std::ssize(tables); ++lane) {
      const Vector totals = point_totals(tables[lane].view(), pacer);
      for (Index point = 0; point < totals.size(); ++point) points_.totals[point][lane] = totals(point);
    }
    points_.weigh(rows_, geometry_);
    for (Index lane = 0; lane < std::ssize(tables); ++lane) {
      const CentredSparse x = residuals(lane, pacer);
      if (axes_ > 0) pairs_[lane] = leading_eigenpairs(x, axes_, Purpose::kReplicate, pacer);
      for (Index k = 1; k < size(); ++k) values_[k][lane] = std::max(pairs_[lane].values(k - 1), 0.0);
    }
    return values_;
  }

  /// Of the last tables: `vectors` is axes by points, and zero on an axis that a table lacks.
  void find_axes(std::vector<Lanes>& singular, LaneMatrix& vectors, Pacer& pacer) {
    for (Index lane = 0; lane < std::ssize(tables_); ++lane) {
      const auto right = pairs_[lane].vectors.topRows(axes_);
      const Matrix left = residuals(lane, pacer).times(right, pacer);
      for (Index b = 0; b < axes_; ++b) {
        const double value = singular_value(broadcast(pairs_[lane].values(b)), values_[0])[lane];
        singular[b][lane] = value;
        for (Index i = 0; i < rows_; ++i) vectors(b, i)[lane] = value > 0 ? left(b, i) / value : 0;
        for (Index j = 0; j < right.cols(); ++j) vectors(b, rows_ + j)[lane] = value > 0 ? right(b, j) : 0;
      }
    }
  }

  [[nodiscard]] const std::vector<Lanes>& totals() const { return points_.totals; }
  [[nodiscard]] const std::vector<Lanes>& scales() const { return points_.scales; }

 private:
  /// Also sets the lane's total inertia. The result lasts until the next call.
  CentredSparse residuals(Index lane, Pacer& pacer) {
    const SparseRows table = tables_[lane].view();
    const Index points = std::ssize(points_.totals);
    Vector scales = Vector::NullaryExpr(points, [&](Index point) { return points_.scales[point][lane]; });
    const Vector roots = Vector::NullaryExpr(points, [&](Index point) { return points_.roots[point][lane]; });
    scales.head(rows_) *= points_.inverse_total[lane];
    scaled_.resize(table.size());
    values_[0][lane] = standardize(table, scales, roots, scaled_, pacer).head(rows_).sum();
    return {table.with_values(scaled_), roots.head(rows_), roots.tail(table.cols())};
  }

  Geometry geometry_;
  Index rows_, axes_;
  PointScales points_;
  SparseDraw tables_;
  std::vector<double> scaled_;
  std::array<Eigenpairs, kLanes> pairs_;
  std::vector<Lanes> values_;
};

/// The share of a sparse matrix's sum of squares on its first axis, once some directions are projected out.
class SparseLeadingShare {
 public:
  /// The rows of `left` and of `right` are orthogonal directions. Both must outlive the measure.
  SparseLeadingShare(const Matrix& left, const Matrix& right) : left_(&left), right_(&right) {}

  [[nodiscard]] static Index size() { return 1; }

  std::span<const Lanes> evaluate(SparseDraw tables, Pacer& pacer) {
    for (Index lane = 0; lane < std::ssize(tables); ++lane) {
      const SparseRows cells = tables[lane].view();
      Matrix along_left = Matrix::Zero(cells.cols(), left_->rows());
      double total = 0;
      cells.for_each(pacer, [&](Index i, Index j, Count at) {
        for (Index k = 0; k < left_->rows(); ++k) along_left(j, k) += cells.values[at] * (*left_)(k, i);
        total += cells.values[at] * cells.values[at];
      });
      CentredSparse x{cells, left_->transpose(), along_left};
      const Matrix along_right = x.times(*right_, pacer);
      x.subtract(along_right, *right_);
      total -= removed(along_left.transpose(), *left_) + removed(along_right, *right_);
      value_[0][lane] =
          total > 0 ? leading_eigenpairs(x, 1, Purpose::kReplicate, pacer).values(0) / total : 0;
    }
    return value_;
  }

 private:
  /// A direction shorter than 1 takes away only a part of what lies along it.
  static double removed(const Matrix& along, const Matrix& directions) {
    return (along.rowwise().squaredNorm().array() * (2 - directions.rowwise().squaredNorm().array())).sum();
  }

  const Matrix *left_, *right_;
  std::array<Lanes, 1> value_{};
};
}  // namespace inercia
