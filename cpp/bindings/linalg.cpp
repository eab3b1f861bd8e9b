#include "bindings/bindings.hpp"
#include "inercia/linalg/lanczos.hpp"

namespace inercia::bindings {
namespace {
using Pairs = std::pair<Vector, Matrix>;

Pairs whole(MatrixView x, bool of_rows) {
  require(x.size() > 0, "the matrix is empty");
  const py::gil_scoped_release unlocked;
  Eigenpairs pairs = cross_product_eigenpairs(x, of_rows);
  return {std::move(pairs.values), std::move(pairs.vectors)};
}

std::optional<Pairs> leading(MatrixView x, Index count, Index max_passes) {
  return run_unlocked([&](Watch& watch) -> std::optional<Pairs> {
    Pacer pacer(watch);
    const CrossProductOperator product(x);
    const std::optional<Eigenpairs> pairs = Lanczos(product, count).solve(max_passes, pacer);
    if (!pairs) return std::nullopt;
    return Pairs{pairs->values, pairs->vectors};
  });
}
}  // namespace

void bind_linalg(py::module_& m) {
  m.def("cross_product_eigenpairs", &whole, array("x"), py::arg("of_rows"));
  m.def("lanczos_eigenpairs", &leading, array("x"), py::arg("count"), py::arg("max_passes"));
}
}  // namespace inercia::bindings
