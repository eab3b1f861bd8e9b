// Geometries and bootstrap requests as Python lays them out, checked for dense and sparse tables alike.
#pragma once
#include <optional>
#include <tuple>

#include "bindings/plan.hpp"
#include "inercia/factor/table_bootstrap.hpp"

namespace inercia::bindings {
/// (weights, part, design, conditions, design_on_rows)
using GeometryTuple = std::optional<std::tuple<IndexVector, int, Matrix, Index, bool>>;

inline Geometry as_geometry(const GeometryTuple& fields, Index rows, Index cols) {
  if (!fields) return {};
  const auto& [weights, part, design, conditions, on_rows] = *fields;
  require(weights.size() == rows + cols, "need a weight for each row and column");
  require(part == 0 || rows == cols, "only a square table has a symmetric and a skew part");
  require(design.rows() == 0
              ? conditions == 0
              : design.cols() == (on_rows ? rows : cols) && 0 <= conditions && conditions < design.rows(),
          "the design needs a value for each row, and a variable besides the conditions");
  Geometry geometry{{}, static_cast<SquarePart>(part), design, conditions, on_rows};
  for (const Index weight : weights) geometry.weights.push_back(static_cast<Weight>(weight));
  return geometry;
}

/// (vectors, singular values, blocks, deviation)
using ObservedTuple = std::tuple<Matrix, Vector, IndexVector, std::optional<int>>;

/// Returns `run(observed, request, watch)`, without the GIL.
template <class Table, class Run>
PointSums run_on_table(const Table& table, int unit, const GeometryTuple& geometry, const ObservedTuple& fit,
                       Index axes, MatrixOutput values, IndexView stored_axes, MatrixOutput stored,
                       py::handle progress, const Run& run) {
  const auto& [vectors, singular, blocks, deviation] = fit;
  require(vectors.cols() == table.rows() + table.cols() && vectors.rows() == singular.size() &&
              blocks.size() == singular.size(),
          "need a singular value, a vector on each side and a block for each axis");
  require(0 < axes && axes <= singular.size() && singular.size() <= std::min(table.rows(), table.cols()),
          "need at least one axis, and no more than are given or than the table has");
  const BootstrapRequest request{static_cast<Unit>(unit),
                                 static_cast<Deviation>(deviation.value_or(0)),
                                 {axes, deviation.has_value(), values, stored_axes, stored}};
  const AxesOf observed(table, vectors, singular, blocks, as_geometry(geometry, table.rows(), table.cols()));
  return run_unlocked([&](Watch& watch) { return run(observed, request, watch); }, progress);
}

template <class Table>
PointSums bootstrap(const PlanTuple& plan, int unit, const GeometryTuple& geometry, const Table& table,
                    const ObservedTuple& fit, Index axes, MatrixOutput values, IndexView stored_axes,
                    MatrixOutput stored, py::handle progress) {
  return run_on_table(table, unit, geometry, fit, axes, values, stored_axes, stored, progress,
                      [&](const auto& observed, const BootstrapRequest& request, Watch& watch) {
                        return bootstrap_table(as_plan(plan), observed, request, watch);
                      });
}
}  // namespace inercia::bindings
