#include "inercia/factor/scaling.hpp"

#include <pybind11/numpy.h>

#include <tuple>

#include "bindings/bindings.hpp"
#include "inercia/linalg/lanczos.hpp"

namespace inercia::bindings {
namespace {
/// (values, size, shift, offset)
template <class Scalar>
using Given = std::tuple<py::array_t<Scalar, py::array::c_style>, Index, double, double>;

template <class Scalar>
Dissimilarities<Scalar> as_dissimilarities(const Given<Scalar>& fields) {
  const auto& [values, size, shift, offset] = fields;
  const bool square = values.ndim() == 2;
  require(size > 1 && size <= INT32_MAX && values.size() == (square ? size * size : size * (size - 1) / 2),
          "need a dissimilarity for each pair of two objects or more");
  return {values.data(), size, square, shift, offset};
}

template <class Scalar>
Vector squares_times(const Given<Scalar>& fields, VectorView vector, Index threads) {
  const auto given = as_dissimilarities<Scalar>(fields);
  require(vector.size() == given.size, "need an entry for each object");
  const Matrix block = vector.transpose().replicate(SquaresProduct<Scalar>::kBlock, 1);
  return run_unlocked(
      [&](Watch& watch) -> Vector { return SquaresProduct(given, threads, watch).times(block).row(0); });
}

/// The values, the vectors, and a bound on the least eigenvalue; or None if they were not found.
template <class Scalar>
std::optional<std::tuple<Vector, Matrix, double>> scaling_eigenpairs(const Given<Scalar>& fields,
                                                                     const Matrix& removed, double factor,
                                                                     double ridge, Index count, double enough,
                                                                     Index threads) {
  const auto given = as_dissimilarities<Scalar>(fields);
  require(removed.rows() > 0 && removed.cols() == given.size, "need the root of each mass");
  require(count > 0 && count < given.size, "need fewer axes than objects");
  return run_unlocked([&](Watch& watch) -> std::optional<std::tuple<Vector, Matrix, double>> {
    Pacer pacer(watch);
    SquaresProduct squares(given, threads, watch);
    ScalingOperator op(squares, removed, factor, ridge);
    try {
      const std::optional<Eigenpairs> pairs = Lanczos(op, count, enough).solve(300 + given.size / 16, pacer);
      if (!pairs) return std::nullopt;
      return std::tuple(pairs->values, pairs->vectors, op.least_seen());
    } catch (const BadScale&) {
      return std::nullopt;
    }
  });
}

template <class Scalar>
double excess(const Given<Scalar>& fields, Index threads) {
  const auto given = as_dissimilarities<Scalar>(fields);
  return run_unlocked([&](Watch& watch) { return triangle_excess(given, threads, watch); });
}

template <class Scalar>
void bind_for(py::module_& m) {
  m.def("squares_times", &squares_times<Scalar>, array("given"), py::arg("vector"), py::arg("threads"));
  m.def("scaling_eigenpairs", &scaling_eigenpairs<Scalar>, array("given"), py::arg("removed"),
        py::arg("factor"), py::arg("ridge"), py::arg("count"), py::arg("enough"), py::arg("threads"));
  m.def("triangle_excess", &excess<Scalar>, array("given"), py::arg("threads"));
}

void bind_scaling(py::module_& m) {
  bind_for<double>(m);
  bind_for<float>(m);
}

const Binder binder(bind_scaling);
}  // namespace
}  // namespace inercia::bindings
