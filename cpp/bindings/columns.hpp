#pragma once
#include <vector>

#include "bindings/bindings.hpp"
#include "inercia/linalg/columns.hpp"

namespace inercia::bindings {
/// Matrices and vectors of float64, float32 or int64, side by side. They must outlive the view of them.
using ColumnArrays = std::vector<py::array>;

inline Columns as_columns(const ColumnArrays& arrays) {
  require(!arrays.empty() && arrays[0].ndim() > 0, "need at least one column");
  std::vector<Column> columns;
  for (const py::array& part : arrays) {
    require((part.ndim() == 1 || part.ndim() == 2) && part.shape(0) == arrays[0].shape(0),
            "the columns must have the same length");
    const bool is_float = part.dtype().equal(py::dtype::of<float>());
    const bool is_double = part.dtype().equal(py::dtype::of<double>());
    require(is_float || is_double || part.dtype().equal(py::dtype::of<std::int64_t>()),
            "the columns must be float64, float32 or int64");
    using enum Column::Type;
    const Column::Type other = is_float ? kFloat : kInteger;
    const Index count = part.ndim() == 1 ? 1 : part.shape(1);
    for (Index j = 0; j < count; ++j) {
      columns.push_back({static_cast<const char*>(part.data()) + j * part.strides(part.ndim() - 1),
                         part.strides(0), is_double ? kDouble : other});
    }
  }
  return {arrays[0].shape(0), columns};
}
}  // namespace inercia::bindings
