#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "inercia/factor/geometry.hpp"
#include "inercia/linalg/lane_svd.hpp"

namespace inercia {
/// The singular value behind an eigenvalue, or 0 if a replicate of lower rank has no such axis.
[[nodiscard]] inline Lanes singular_value(Lanes eigenvalue, Lanes total) {
  return select(eigenvalue > 1e-12 * total + 1e-28, sqrt(eigenvalue), Lanes{});
}

/// Correspondence analysis, or a relative, of one table in each lane, with no more rows than columns.
class TableSpectrum {
 public:
  /// Finds `axes` eigenvalues, and reports the first `reported`.
  TableSpectrum(Index rows, Index cols, Index axes, Index reported, Geometry geometry = {})
      : geometry_(std::move(geometry)),
        points_(rows + cols),
        regression_(geometry_, rows, cols),
        residuals_(rows, cols),
        left_(axes, rows),
        svd_(rows, axes),
        values_(reported + 1) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  /// The total inertia, then the leading eigenvalues. Under constraints, the total is the whole table's.
  std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& pacer) {
    measure_margins(table, pacer);
    const Index rows = table.rows();
    const Index cols = table.cols();
    const Lanes* scales = points_.scales.data() + rows;
    const Lanes* roots = points_.roots.data() + rows;
    for (Index i = 0; i < rows; ++i) {
      const Lanes* counts = table.row(i);
      Lanes* residuals = residuals_.row(i);
      const Lanes scale = points_.scales[i] * points_.inverse_total;
      const Lanes root = -points_.roots[i];
      for (Index j = 0; j < cols; ++j)
        residuals[j] = multiply_add(counts[j] * scale, scales[j], root * roots[j]);
      pacer.spend(cols);
    }
    if (geometry_.part != SquarePart::kNone) keep_square_part(residuals_, geometry_.part);
    const bool constrained = geometry_.design.size() > 0;
    if (constrained) {
      values_[0] = dot(residuals_.row(0), residuals_.row(0), rows * cols);
      regression_.fit(geometry_, points_, residuals_, pacer);
    }
    svd_.decompose(residuals_, pacer);
    if (!constrained) values_[0] = svd_.total();
    for (Index k = 1; k < size(); ++k) values_[k] = svd_.eigenvalue(k - 1);
    return values_;
  }

  /// Of the last table: `vectors` is axes by points, and zero on an axis that the table lacks.
  void find_axes(std::vector<Lanes>& singular, LaneMatrix& vectors, Pacer& pacer) {
    svd_.left_vectors(left_, pacer);
    const Index rows = left_.cols();
    for (Index b = 0; b < left_.rows(); ++b) {
      singular[b] = singular_value(svd_.eigenvalue(b), svd_.total());
      const Lanes inverse = inverse_or_zero(singular[b]);
      for (Index i = 0; i < rows; ++i) {
        vectors(b, i) = select(singular[b] > 0, left_(b, i), Lanes{});
        left_(b, i) *= inverse;
      }
    }
    const Window<Lanes> right{vectors.row(0) + rows, vectors.rows(), residuals_.cols(), vectors.cols(), 1};
    multiply_rows(left_.all(), residuals_.all().transposed(), right, pacer);
  }

  [[nodiscard]] const std::vector<Lanes>& totals() const { return points_.totals; }
  /// 1 / sqrt(weight) of each point, and 0 where it has vanished or is left out.
  [[nodiscard]] const std::vector<Lanes>& scales() const { return points_.scales; }
  [[nodiscard]] const LaneMatrix& residuals() const { return residuals_; }
  [[nodiscard]] LaneSvd& svd() { return svd_; }

 private:
  void measure_margins(const LaneMatrix& table, Pacer& pacer) {
    const Index cols = table.cols();
    Lanes* column_totals = points_.totals.data() + table.rows();
    std::fill_n(column_totals, cols, Lanes{});
    for (Index i = 0; i < table.rows(); ++i) {
      const Lanes* counts = table.row(i);
      Lanes row_total{};
      for (Index j = 0; j < cols; ++j) {
        row_total += counts[j];
        column_totals[j] += counts[j];
      }
      points_.totals[i] = row_total;
      pacer.spend(cols);
    }
    points_.weigh(table.rows(), geometry_);
  }

  Geometry geometry_;
  PointScales points_;
  Regression regression_;
  LaneMatrix residuals_, left_;
  LaneSvd svd_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
