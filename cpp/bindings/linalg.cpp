#include "bindings/bindings.hpp"
#include "inercia/linalg/lanczos.hpp"
#include "inercia/linalg/singular_triplets.hpp"

namespace inercia::bindings {
namespace {
using Arrays = std::tuple<Vector, Matrix, Matrix>;

/// One decomposition: `x` holds the caller's matrix, or its transpose.
struct Request {
  MatrixView x;
  bool transposed;
  Index count;
  double noise;
  VectorView masses;
  py::handle tie_break;

  [[nodiscard]] bool is_wide() const { return x.rows() < x.cols(); }
  [[nodiscard]] Spectrum spectrum(const Vector& values) const {
    return {values, std::max(x.rows(), x.cols()), noise};
  }

  void check() const {
    require(x.size() > 0 && count > 0, "the matrix is empty");
    require(
        masses.size() == (transposed ? x.cols() : x.rows()) && masses.allFinite() && masses.minCoeff() > 0,
        "need a finite, positive mass for each row");
  }

  [[nodiscard]] Arrays finish(const Eigenpairs& pairs, bool of_rows) const {
    const Spectrum found = spectrum(pairs.values);
    Triplets triplets = complete(x, of_rows, pairs.vectors.topRows(found.needed(count)));
    if (transposed) std::swap(triplets.left, triplets.right);
    orient(triplets, found, masses, count, [this](const std::vector<Index>& rows) {
      const py::gil_scoped_acquire locked;
      const auto chosen = tie_break(rows).cast<Index>();
      require(std::ranges::binary_search(rows, chosen),
              "tie_break must return one of the rows that it is given");
      return chosen;
    });
    return {std::move(triplets.values), std::move(triplets.left), std::move(triplets.right)};
  }
};

Arrays by_eigen(MatrixView x, bool transposed, Index count, double noise, VectorView masses,
                py::handle tie_break) {
  const Request request{x, transposed, count, noise, masses, tie_break};
  request.check();
  const py::gil_scoped_release unlocked;
  return request.finish(cross_product_eigenpairs(x, request.is_wide()), request.is_wide());
}

/// Nothing if the iteration is slow to converge, or meets a tie, of which it may have missed a part.
std::optional<Arrays> by_lanczos(MatrixView x, bool transposed, Index count, double noise, VectorView masses,
                                 py::handle tie_break) {
  const Request request{x, transposed, count, noise, masses, tie_break};
  request.check();
  return run_unlocked([&](Watch& watch) -> std::optional<Arrays> {
    Pacer pacer(watch);
    const CrossProductOperator product(x);
    const std::optional<Eigenpairs> pairs =
        Lanczos(product, count).solve(std::min(x.rows(), x.cols()), pacer);
    if (!pairs || request.spectrum(pairs->values).has_ties()) return std::nullopt;
    return request.finish(*pairs, false);
  });
}

/// From leading eigenpairs of the short side's cross-product. Nothing if they may end inside a tie.
std::optional<Arrays> from_eigenpairs(MatrixView x, bool transposed, Index count, double noise,
                                      VectorView masses, py::handle tie_break, const Vector& values,
                                      const Matrix& vectors) {
  const Request request{x, transposed, count, noise, masses, tie_break};
  request.check();
  const Index order = std::min(x.rows(), x.cols());
  require(vectors.rows() == values.size() && vectors.cols() == order, "need one vector for each eigenvalue");
  if (values.size() < order &&
      (values.size() <= count || request.spectrum(values).needed(count) == values.size())) {
    return std::nullopt;
  }
  const py::gil_scoped_release unlocked;
  return request.finish({values, vectors}, request.is_wide());
}
}  // namespace

void bind_linalg(py::module_& m) {
  py::register_local_exception<BadScale>(m, "BadScale", PyExc_FloatingPointError);
  m.def("check_scale", &check_scale);
  m.def("svd_by_eigen", &by_eigen);
  m.def("svd_by_lanczos", &by_lanczos);
  m.def("svd_from_eigenpairs", &from_eigenpairs);
}
}  // namespace inercia::bindings
