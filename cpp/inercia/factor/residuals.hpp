#pragma once
#include <cmath>
#include <limits>
#include <utility>

#include "inercia/base/types.hpp"

namespace inercia {
struct Margins {
  Vector rows, columns;
  double least;  // The smallest cell. A NaN or an infinity shows in the totals.
};

/// One pass over the table.
[[nodiscard]] inline Margins margins(MatrixView counts) {
  Margins totals{Vector(counts.rows()), Vector::Zero(counts.cols()), 0};
  Vector least = Vector::Constant(counts.cols(), std::numeric_limits<double>::infinity());
  Vector line(counts.cols());  // A copy is aligned, so the order of its sum does not depend on an address.
  for (Index i = 0; i < counts.rows(); ++i) {
    line = counts.row(i);
    totals.rows(i) = line.sum();
    totals.columns += line;
    least = least.cwiseMin(line);
  }
  totals.least = least.minCoeff();
  return totals;
}

/// Writes S = (P - r c') / sqrt(r c'), and returns the sums of its squares by row and by column, which are
/// the inertias of the points. Needs positive totals.
inline std::pair<Vector, Vector> standardize(MatrixView counts, VectorView row_totals,
                                             VectorView column_totals, MatrixOutput residuals) {
  const double total = Vector(row_totals).sum();
  const Vector column_masses = column_totals / total;
  const Vector column_scales = column_masses.cwiseSqrt().cwiseInverse();
  Vector row_inertias(counts.rows());
  Vector column_inertias = Vector::Zero(counts.cols());
  Vector line(counts.cols());
  for (Index i = 0; i < counts.rows(); ++i) {
    // Subtract before squaring: the expanded form cancels for profiles near the centroid.
    line = (counts.row(i).transpose() / row_totals(i) - column_masses).cwiseProduct(column_scales) *
           std::sqrt(row_totals(i) / total);
    residuals.row(i) = line;
    row_inertias(i) = line.squaredNorm();
    column_inertias += line.cwiseAbs2();
  }
  return {row_inertias, column_inertias};
}
}  // namespace inercia
