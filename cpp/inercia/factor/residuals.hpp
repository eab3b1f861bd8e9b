#pragma once
#include <cmath>
#include <utility>

#include "inercia/base/errors.hpp"
#include "inercia/base/lanes.hpp"

namespace inercia {
struct Margins {
  Vector rows, columns;
  bool valid;  // No cell is negative, NaN, or so large that sums could overflow.
};

/// One pass over the table.
[[nodiscard]] inline Margins margins(MatrixView counts) {
  Margins totals{Vector(counts.rows()), Vector::Zero(counts.cols()), false};
  const Index whole = counts.cols() / kLanes * kLanes;
  double* columns = totals.columns.data();
  Lanes least{};
  for (Index i = 0; i < counts.rows(); ++i) {
    const double* row = counts.row(i).data();
    Lanes row_total{};
    for (Index j = 0; j < whole; j += kLanes) {
      const Lanes cells = load(row + j);
      row_total += cells;
      least = min(least, cells);
      store(columns + j, load(columns + j) + cells);
    }
    totals.rows(i) = sum(row_total);
    for (Index j = whole; j < counts.cols(); ++j) {
      totals.rows(i) += row[j];
      least = min(least, broadcast(row[j]));
      columns[j] += row[j];
    }
  }
  totals.valid = !any(least < 0) && (totals.rows.array() < 1e290).all();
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
  const Index whole = counts.cols() / kLanes * kLanes;
  const double* masses = column_masses.data();
  const double* scales = column_scales.data();
  double* inertias = column_inertias.data();
  for (Index i = 0; i < counts.rows(); ++i) {
    const double* row = counts.row(i).data();
    double* out = residuals.row(i).data();
    // Subtract before squaring: the expanded form cancels for profiles near the centroid.
    const auto residual = [row_total = row_totals(i),
                           scale = 1 / std::sqrt(row_totals(i)) / std::sqrt(total)](auto count, auto mass,
                                                                                    auto column_scale) {
      return (count - row_total * mass) * column_scale * scale;
    };
    Lanes squares{};
    for (Index j = 0; j < whole; j += kLanes) {
      const Lanes cells = residual(load(row + j), load(masses + j), load(scales + j));
      store(out + j, cells);
      squares += cells * cells;
      store(inertias + j, load(inertias + j) + cells * cells);
    }
    row_inertias(i) = sum(squares);
    for (Index j = whole; j < counts.cols(); ++j) {
      out[j] = residual(row[j], masses[j], scales[j]);
      row_inertias(i) += out[j] * out[j];
      inertias[j] += out[j] * out[j];
    }
  }
  require(row_inertias.allFinite(), "A row or column is empty, or negligible beside the others. Remove it.");
  return {row_inertias, column_inertias};
}
}  // namespace inercia
