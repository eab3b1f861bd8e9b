// Where the points of a replicate table lie, against where they were observed.
// With profiles a, standard coordinates G, principal coordinates f, and a star for the replicate:
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "inercia/factor/table_spectrum.hpp"
#include "inercia/linalg/axis_matching.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
enum class Deviation : std::uint8_t {
  kTotal,     // a* G* - f
  kRingrose,  // (a* - a) G*
  kPartial,   // a* G - f
  kLoading,   // The change in the singular vectors, whose squares are the contributions.
};

/// Of the rows, then of the columns.
[[nodiscard]] inline Vector point_totals(const Matrix& table) {
  Vector totals(table.rows() + table.cols());
  totals << table.rowwise().sum(), table.colwise().sum().transpose();
  return totals;
}

/// For each point, the sum of its cells times the other side's `scores`. Both are axes by points.
template <class Cell, class Score>
void weighted_sums(Window<Cell> table, Window<Score> scores, LaneMatrix& out, Pacer& pacer) {
  const auto side = [](auto points, Index first, Index count) {
    return decltype(points){points.data + first, points.rows, count, points.row_stride, 1};
  };
  multiply_rows(side(scores, table.rows, table.cols), table, side(out.all(), 0, table.rows), pacer);
  multiply_rows(side(scores, 0, table.rows), table.transposed(), side(out.all(), table.rows, table.cols),
                pacer);
}

template <class Scores>
void weighted_sums(const Matrix& table, Scores scores, LaneMatrix& out, Pacer& pacer) {
  weighted_sums(window(table), scores, out, pacer);
}

template <class Scores>
void weighted_sums(const LaneMatrix& table, Scores scores, LaneMatrix& out, Pacer& pacer) {
  weighted_sums(table.all(), scores, out, pacer);
}

/// The observed analysis. Matrices on points are axes by points, with the rows' points first.
template <class Table>
struct AxesOf {
  AxesOf(const Table& counts, MatrixView singular_vectors, VectorView singular_values, IndexView axis_blocks,
         Geometry method = {})
      : table(&counts),
        geometry(std::move(method)),
        totals(point_totals(counts)),
        vectors(singular_vectors),
        standard(vectors),
        blocks(axis_blocks) {
    PointScales points(totals.size());
    std::ranges::transform(totals, points.totals.begin(), broadcast);
    points.weigh(counts.rows(), geometry);
    for (Index i = 0; i < totals.size(); ++i) standard.col(i) *= points.scales[i][0];
    principal = singular_values.asDiagonal() * standard;
  }

  const Table* table;
  Geometry geometry;
  Vector totals;
  Matrix vectors, standard, principal;
  IndexVector blocks;
};
using ObservedAxes = AxesOf<Matrix>;

template <class Table>
class ReplicatePoints {
 public:
  /// Follows the first `shown` axes, matched among all those of `observed`, which must outlive this.
  ReplicatePoints(const AxesOf<Table>& observed, Index shown, Deviation deviation, Unit unit)
      : observed_(&observed),
        deviation_(deviation),
        rows_(observed.table->rows()),
        points_(observed.totals.size()),
        whole_begin_(unit == Unit::kColumns ? rows_ : 0),
        whole_end_(whole_end(unit)),
        matcher_(observed.blocks),
        vectors_(observed.vectors.rows(), points_),
        singular_(vectors_.rows()),
        agreement_(vectors_.rows(), vectors_.rows()),
        stretched_(shown, vectors_.rows()),
        standard_(shown, points_),
        projected_(shown, points_),
        deviations_(shown, points_),
        weights_(points_) {}

  /// Axes by points, and zero where a point's weight is. `spectrum` must have evaluated `table`.
  template <class Draw, class Analysis>
  const LaneMatrix& locate(const Draw& table, Analysis& spectrum, Lanes active, Pacer& pacer) {
    if (deviation_ == Deviation::kPartial) {
      project(table, spectrum.totals(), window(observed_->standard).top(shown()), observed_->totals,
              deviations_, pacer);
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
  template <class Analysis>
  void follow_axes(Analysis& spectrum, Pacer& pacer) {
    spectrum.find_axes(singular_, vectors_, pacer);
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
      project(*observed_->table, observed_->totals, standard_.all(), spectrum.totals(), projected_, pacer);
    }
  }

  /// The transition formula: each profile of `table` times the standard coordinates of the other side.
  /// `centre` holds the totals of the table that those coordinates come from.
  template <class Cells, class Totals, class Standard, class Centre>
  void project(const Cells& table, const Totals& totals, Standard standard, const Centre& centre,
               LaneMatrix& out, Pacer& pacer) const {
    weighted_sums(table, standard, out, pacer);
    for (Index i = 0; i < points_; ++i) {
      const Lanes inverse = inverse_or_zero(totals[i] - Lanes{});
      for (Index k = 0; k < out.rows(); ++k) out(k, i) *= inverse;
    }
    if (observed_->geometry.weights.empty()) return;
    // With other weights than the masses, the coordinates need not have a mean of zero.
    Lanes total{};
    for (Index i = 0; i < rows_; ++i) total += centre[i];
    const Lanes inverse = inverse_or_zero(total);
    for (Index k = 0; k < out.rows(); ++k) {
      std::array<Lanes, 2> means{};
      for (Index i = 0; i < points_; ++i) means[i < rows_ ? 0 : 1] += centre[i] * inverse * standard(k, i);
      for (Index i = 0; i < points_; ++i) {
        out(k, i) -= means[i < rows_ ? 1 : 0];
        if (observed_->geometry.weight(i) == Weight::kOne) out(k, i) *= totals[i] * inverse;
      }
    }
  }

  const AxesOf<Table>* observed_;
  Deviation deviation_;
  Index rows_, points_;
  Index whole_begin_, whole_end_;  // The points that are drawn as whole lines.
  AxisMatcher matcher_;
  LaneMatrix vectors_;
  std::vector<Lanes> singular_;
  LaneMatrix agreement_, stretched_, standard_, projected_, deviations_;
  std::vector<Lanes> weights_;
};
}  // namespace inercia
