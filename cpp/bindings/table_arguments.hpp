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

/// `given` is a matrix or stands for a sparse one, and `kView` turns it into the table.
template <class Given, auto kView>
std::pair<Vector, Matrix> bootstrap(const PlanTuple& fields, const Given& given, MatrixView vectors,
                                    VectorView values, IndexView blocks, int unit,
                                    std::optional<int> deviation, MatrixOutput spectra, IndexView stored_axes,
                                    MatrixOutput stored, py::handle progress, const GeometryTuple& geometry) {
  const Plan plan = as_plan(fields);
  const auto& table = kView(given);
  const Index points = table.rows() + table.cols();
  const Index shown = spectra.cols() - 1;
  require(vectors.cols() == points && vectors.rows() == values.size() && blocks.size() == values.size(),
          "need a singular value, a vector on each side and a block for each axis");
  require(0 < shown && shown <= values.size() && values.size() <= std::min(table.rows(), table.cols()),
          "need at least one axis, and no more than are given or than the table has");
  require((stored_axes.array() >= 0 && stored_axes.array() < shown).all(),
          "a stored axis must be one of those shown");
  require(spectra.rows() == plan.count && (stored.rows() == 0 || stored.rows() == plan.count) &&
              stored.cols() == points * (1 + stored_axes.size()),
          "need one output row for each replicate");
  BootstrapRequest request{shown, static_cast<Unit>(unit), std::nullopt, spectra, stored_axes, stored};
  if (deviation) request.deviation = static_cast<Deviation>(*deviation);
  const auto work = [&](Watch& watch) {
    const AxesOf observed(table, vectors, values, blocks, as_geometry(geometry, table.rows(), table.cols()));
    return bootstrap_table(plan, observed, request, watch);
  };
  BootstrapSums sums = run_unlocked(work, progress);
  return {std::move(sums.vanished), std::move(sums.moments)};
}
}  // namespace inercia::bindings
