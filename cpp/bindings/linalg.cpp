#include "bindings/decomposition.hpp"
#include "inercia/linalg/lanczos.hpp"

namespace inercia::bindings {
namespace {
Arrays finish(const Decomposition& request, MatrixView x, const Eigenpairs& pairs, bool of_rows) {
  return request.finish(pairs, [&](MatrixView known) { return complete(x, of_rows, known); });
}

Arrays by_eigen(MatrixView x, bool transposed, Index count, double noise, VectorView masses,
                py::handle tie_break) {
  const Decomposition request{x.rows(), x.cols(), transposed, count, noise, masses, tie_break};
  request.check();
  const py::gil_scoped_release unlocked;
  return finish(request, x, cross_product_eigenpairs(x, request.is_wide()), request.is_wide());
}

/// Nothing if the iteration is slow to converge, or meets a tie, of which it may have missed a part.
std::optional<Arrays> by_lanczos(MatrixView x, bool transposed, Index count, double noise, VectorView masses,
                                 py::handle tie_break) {
  const Decomposition request{x.rows(), x.cols(), transposed, count, noise, masses, tie_break};
  request.check();
  return run_unlocked([&](Watch& watch) -> std::optional<Arrays> {
    Pacer pacer(watch);
    const CrossProductOperator product(x);
    const std::optional<Eigenpairs> pairs =
        Lanczos(product, count).solve(std::min(x.rows(), x.cols()), pacer);
    if (!pairs || request.spectrum(pairs->values).has_ties()) return std::nullopt;
    return finish(request, x, *pairs, false);
  });
}

/// From leading eigenpairs of the short side's cross-product. Nothing if they may end inside a tie.
std::optional<Arrays> from_eigenpairs(MatrixView x, bool transposed, Index count, double noise,
                                      VectorView masses, py::handle tie_break, const Vector& values,
                                      const Matrix& vectors) {
  const Decomposition request{x.rows(), x.cols(), transposed, count, noise, masses, tie_break};
  request.check();
  const Index order = std::min(x.rows(), x.cols());
  require(vectors.rows() == values.size() && vectors.cols() == order, "need one vector for each eigenvalue");
  if (values.size() < order &&
      (values.size() <= count || request.spectrum(values).needed(count) == values.size())) {
    return std::nullopt;
  }
  const py::gil_scoped_release unlocked;
  return finish(request, x, {values, vectors}, request.is_wide());
}

void bind_linalg(py::module_& m) {
  py::register_local_exception<BadScale>(m, "BadScale", PyExc_FloatingPointError);
  m.def("check_scale", &check_scale);
  m.def("svd_by_eigen", &by_eigen);
  m.def("svd_by_lanczos", &by_lanczos);
  m.def("svd_from_eigenpairs", &from_eigenpairs);
}

const Binder binder(bind_linalg);
}  // namespace
}  // namespace inercia::bindings
