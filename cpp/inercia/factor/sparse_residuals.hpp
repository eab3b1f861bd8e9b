// One pass over the cells of a sparse table: its totals, its residuals, or its blocks.
#pragma once
#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "inercia/linalg/sparse_matrix.hpp"

namespace inercia {
/// Of the rows, then of the columns.
[[nodiscard]] inline Vector point_totals(const SparseRows& table, Pacer& pacer) {
  Vector totals = Vector::Zero(table.rows() + table.cols());
  double* column_totals = totals.data() + table.rows();
  for (Index i = 0; i < table.rows(); ++i) {
    double total = 0;
    for (Count at = table.starts[i]; at < table.starts[i + 1]; ++at) {
      total += table.values[at];
      column_totals[table.columns[at]] += table.values[at];
    }
    totals(i) = total;
    pacer.spend(1 + table.starts[i + 1] - table.starts[i]);
  }
  return totals;
}

/// The residual of a cell is its count times the scales of its two points, less the product of their roots.
/// Writes the first term in `scaled`, and returns the sum of the squared residuals of each point.
inline Vector standardize(const SparseRows& table, const Vector& scales, const Vector& roots,
                          std::span<double> scaled, Pacer& pacer) {
  struct Line {
    double scale, root, inertia = 0, stored = 0;  // `stored` sums the other side's squared roots.
  };
  const Index rows = table.rows();
  std::vector<Line> lines;
  lines.reserve(scales.size());
  for (Index point = 0; point < scales.size(); ++point) lines.push_back({scales(point), roots(point)});
  for (Index i = 0; i < rows; ++i) {
    Line row = lines[i];
    for (Count at = table.starts[i]; at < table.starts[i + 1]; ++at) {
      Line& column = lines[rows + table.columns[at]];
      scaled[at] = table.values[at] * row.scale * column.scale;
      const double residual = scaled[at] - row.root * column.root;
      row.inertia += residual * residual;
      column.inertia += residual * residual;
      row.stored += column.root * column.root;
      column.stored += row.root * row.root;
    }
    lines[i] = row;
    pacer.spend(1 + table.starts[i + 1] - table.starts[i]);
  }
  // The empty cells of a line are all of the other side but the stored ones.
  const auto squares = [](const auto& side) {
    return std::inner_product(side.begin(), side.end(), side.begin(), 0.0);
  };
  const double of_rows = squares(roots.head(rows));
  const double of_columns = squares(roots.tail(table.cols()));
  Vector inertias(scales.size());
  for (Index point = 0; point < inertias.size(); ++point) {
    const Line& line = lines[point];
    const double empty = std::max((point < rows ? of_columns : of_rows) - line.stored, 0.0);
    inertias(point) = line.inertia + line.root * line.root * empty;
  }
  return inertias;
}

/// For each column, the first column of its block: columns are in one block if rows with cells link them.
[[nodiscard]] inline IndexVector column_blocks(const SparseRows& table, Pacer& pacer) {
  IndexVector leader(table.cols());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](Index j) {
    while (leader(j) != j) j = leader(j) = leader(leader(j));
    return j;
  };
  Index blocks = table.cols();
  for (Index i = 0; i < table.rows() && blocks > 1; ++i) {
    for (Count at = table.starts[i] + 1; at < table.starts[i + 1]; ++at) {
      const Index a = find(table.columns[at - 1]);
      const Index b = find(table.columns[at]);
      leader(std::max(a, b)) = std::min(a, b);
      blocks -= static_cast<Index>(a != b);
    }
    pacer.spend(1 + table.starts[i + 1] - table.starts[i]);
  }
  for (Index j = 0; j < table.cols(); ++j) leader(j) = find(j);
  return leader;
}
}  // namespace inercia
