// Where the points of a replicate table lie, against where they were observed.
// With profiles a, standard coordinates G, principal coordinates f, and a star for the replicate:
#pragma once
#include <cstdint>
#include <vector>

#include "inercia/factor/table_spectrum.hpp"
#include "inercia/linalg/axis_matching.hpp"

namespace inercia {
enum class Deviation : std::uint8_t {
  kTotal,     // a* G* - f
  kRingrose,  // (a* - a) G*
  kPartial,   // a* G - f
  kLoading,   // The change in the singular vectors, whose squares are the contributions.
};

/// What each replicate draws: counts, or whole lines, which then keep their profiles.
enum class Unit : std::uint8_t { kCounts, kRows, kColumns };

/// The observed analysis. Matrices on points are axes by points, with the rows' points first.
struct ObservedAxes {
  ObservedAxes(const Matrix& counts, MatrixView singular_vectors, VectorView singular_values,
               IndexView axis_blocks)
      : table(&counts),
        totals(counts.rows() + counts.cols()),
        vectors(singular_vectors),
        blocks(axis_blocks) {
    totals << counts.rowwise().sum(), counts.colwise().sum().transpose();
    standard = vectors * (totals / counts.sum()).cwiseSqrt().cwiseInverse().asDiagonal();
    principal = singular_values.asDiagonal() * standard;
  }

  const Matrix* table;
  Vector totals;
  Matrix vectors, standard, principal;
  IndexVector blocks;
};

class ReplicatePoints {
 public:
  /// Follows the first `shown` axes, matched among all those of `observed`, which must outlive this.
  ReplicatePoints(const ObservedAxes& observed, Index shown, Deviation deviation, Unit unit)
      : observed_(&observed),
        deviation_(deviation),
        rows_(observed.table->rows()),
        points_(observed.totals.size()),
        whole_begin_(unit == Unit::kColumns ? rows_ : 0),
        whole_end_(whole_end(unit)),
        matcher_(observed.blocks),
        left_(observed.vectors.rows(), rows_),
        vectors_(left_.rows(), points_),
        singular_(left_.rows()),
        agreement_(left_.rows(), left_.rows()),
        stretched_(shown, left_.rows()),
        standard_(shown, points_),
        projected_(shown, points_),
        deviations_(shown, points_),
        weights_(points_) {}

  /// Axes by points, and zero where a point's weight is. `spectrum` must have evaluated `table`.
  const LaneMatrix& locate(const LaneMatrix& table, TableSpectrum& spectrum, Lanes active, Pacer& pacer) {
    if (deviation_ == Deviation::kPartial) {
      project(table.all(), spectrum.totals(), window(observed_->standard).top(shown()), deviations_, pacer);
    } else {
      follow_axes(spectrum, pacer);
    }
    const Matrix& origin = deviation_ == Deviation::kLoading ? observed_->vectors : observed_->principal;
    for (Index i = 0; i < points_; ++i) {
      const bool whole = whole_begin_ <= i && i < whole_end_;
      weights_[i] = whole ? active : select(spectrum.totals()[i] > 0, active, Lanes{});
      for (Index k = 0; k < shown(); ++k) {
        const Lanes to = whole ? whole_line(k, i) : deviations_(k, i);
        const Lanes from = deviation_ == Deviation::kRingrose ? projected_(k, i) : broadcast(origin(k, i));
        deviations_(k, i) = (to - from) * weights_[i];
      }
    }
    return deviations_;
  }

  /// 1 where a point is in the replicate, and 0 where it has vanished or the lane is idle.
  [[nodiscard]] const std::vector<Lanes>& weights() const { return weights_; }

 private:
  [[nodiscard]] Index shown() const { return deviations_.rows(); }

  [[nodiscard]] Index whole_end(Unit unit) const {
    if (unit == Unit::kCounts) return 0;
    return unit == Unit::kRows ? rows_ : points_;
  }

  /// A whole line has its own profile in every replicate, drawn or not, so only the axes can move it.
  [[nodiscard]] Lanes whole_line(Index k, Index i) const {
    if (deviation_ == Deviation::kLoading) return broadcast(observed_->vectors(k, i));
    return deviation_ == Deviation::kPartial ? broadcast(observed_->principal(k, i)) : projected_(k, i);
  }

  /// Leaves the replicate's matched points in `deviations_`, and the observed profiles on its axes in
  /// `projected_`.
  void follow_axes(TableSpectrum& spectrum, Pacer& pacer) {
    find_singular_vectors(spectrum, pacer);
    multiply_rows(window(observed_->vectors), vectors_.all(), agreement_.all(), pacer);
    for (Index i = 0; i < agreement_.rows() * agreement_.cols(); ++i) agreement_.row(0)[i] *= 0.5;
    const Window<const Lanes> alignment = matcher_.match(agreement_, pacer).all().top(shown());
    if (deviation_ == Deviation::kLoading) {
      multiply_rows(alignment, vectors_.all().transposed(), deviations_.all(), pacer);
      return;
    }
    const Lanes* scales = spectrum.scales().data();
    for (Index b = 0; b < vectors_.rows(); ++b) {
      for (Index i = 0; i < points_; ++i) vectors_(b, i) *= scales[i];
      for (Index k = 0; k < shown(); ++k) stretched_(k, b) = alignment(k, b) * singular_[b];
    }
    multiply_rows(stretched_.all(), vectors_.all().transposed(), deviations_.all(), pacer);
    if (deviation_ == Deviation::kRingrose || whole_end_ > 0) {
      multiply_rows(alignment, vectors_.all().transposed(), standard_.all(), pacer);
      project(window(*observed_->table), observed_->totals, standard_.all(), projected_, pacer);
    }
  }

  void find_singular_vectors(TableSpectrum& spectrum, Pacer& pacer) {
    LaneSvd& svd = spectrum.svd();
    svd.left_vectors(left_, pacer);
    for (Index b = 0; b < left_.rows(); ++b) {
      // A replicate of lower rank has no such axis.
      const LaneMask real = svd.eigenvalue(b) > 1e-12 * svd.total() + 1e-28;
      singular_[b] = select(real, sqrt(svd.eigenvalue(b)), Lanes{});
      const Lanes inverse = inverse_or_zero(singular_[b]);
      for (Index i = 0; i < rows_; ++i) {
        vectors_(b, i) = select(real, left_(b, i), Lanes{});
        left_(b, i) *= inverse;
      }
    }
    multiply_rows(left_.all(), spectrum.residuals().all().transposed(), of_columns(vectors_.all()), pacer);
  }

  /// The transition formula: each profile of `table` times the standard coordinates of the other side.
  template <class Table, class Totals, class Standard>
  void project(Table table, const Totals& totals, Standard standard, LaneMatrix& out, Pacer& pacer) const {
    multiply_rows(of_columns(standard), table, of_rows(out.all()), pacer);
    multiply_rows(of_rows(standard), table.transposed(), of_columns(out.all()), pacer);
    for (Index i = 0; i < points_; ++i) {
      const Lanes inverse = inverse_or_zero(totals[i] - Lanes{});
      for (Index k = 0; k < out.rows(); ++k) out(k, i) *= inverse;
    }
  }

  template <class Entry>
  [[nodiscard]] Window<Entry> of_rows(Window<Entry> points) const {
    return {points.data, points.rows, rows_, points.row_stride, 1};
  }

  template <class Entry>
  [[nodiscard]] Window<Entry> of_columns(Window<Entry> points) const {
    return {points.data + rows_, points.rows, points_ - rows_, points.row_stride, 1};
  }

  const ObservedAxes* observed_;
  Deviation deviation_;
  Index rows_, points_;
  Index whole_begin_, whole_end_;  // The points that are drawn as whole lines.
  AxisMatcher matcher_;
  LaneMatrix left_, vectors_;
  std::vector<Lanes> singular_;
  LaneMatrix agreement_, stretched_, standard_, projected_, deviations_;
  std::vector<Lanes> weights_;
};
}  // namespace inercia
