#pragma once
#include <optional>

#include "bindings/bindings.hpp"
#include "inercia/factor/replicate_points.hpp"

namespace inercia::bindings {
inline ObservedAxes checked_axes(const Matrix& table, MatrixView vectors, VectorView values, IndexView blocks,
                                 Index shown) {
  require(0 < table.rows() && table.rows() <= table.cols(), "need a wide, non-empty table");
  require(vectors.cols() == table.rows() + table.cols() && vectors.rows() == values.size() &&
              blocks.size() == values.size(),
          "need a singular value, a vector on each side and a block for each axis");
  require(0 < shown && shown <= values.size() && values.size() <= table.rows(),
          "need at least one axis, and no more than are given or than the table has");
  return {table, vectors, values, blocks};
}

inline std::optional<Deviation> as_deviation(std::optional<int> number) {
  if (!number) return std::nullopt;
  return static_cast<Deviation>(*number);
}
}  // namespace inercia::bindings
