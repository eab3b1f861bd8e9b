#pragma once
#include <cmath>
#include <limits>
#include <utility>

#include "inercia/base/errors.hpp"
#include "inercia/base/types.hpp"

namespace inercia {
struct Margins {
  Vector rows, columns;
  bool valid;  // No cell is negative, NaN, or so large that sums could overflow.
};

/// One pass over the table.
[[nodiscard]] inline Margins margins(MatrixView counts) {
  Margins totals{Vector(counts.rows()), Vector::Zero(counts.cols()), false};
  Vector least = Vector::Constant(counts.cols(), std::numeric_limits<double>::infinity());
  Vector line(counts.cols());  // A copy is aligned, so the order of its sum does not depend on an address.
  for (Index i = 0; i < counts.rows(); ++i) {
    line = counts.row(i);
    totals.rows(i) = line.sum();
    totals.columns += line;
    least = least.cwiseMin(line);
  }
  totals.valid = least.minCoeff() >= 0 && (totals.rows.array() < 1e290).all();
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
    line = (counts.row(i).transpose() - row_totals(i) * column_masses).cwiseProduct(column_scales) *
           (1 / std::sqrt(row_totals(i)) / std::sqrt(total));
    residuals.row(i) = line;
    row_inertias(i) = line.squaredNorm();
    column_inertias += line.cwiseAbs2();
  }
  require(row_inertias.allFinite(), "A row or column is empty, or negligible beside the others. Remove it.");
  return {row_inertias, column_inertias};
}
}  // namespace inercia
