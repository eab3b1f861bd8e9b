#pragma once
#include <tuple>

#include "bindings/bindings.hpp"
#include "inercia/linalg/singular_triplets.hpp"

namespace inercia::bindings {
using Arrays = std::tuple<Vector, Matrix, Matrix>;

/// What is asked of a matrix of `rows` and `cols`, which is the caller's or its transpose.
struct Decomposition {
  Index rows, cols;
  bool transposed;
  Index count;
  double noise;
  VectorView masses;
  py::handle tie_break;

  [[nodiscard]] bool is_wide() const { return rows < cols; }
  [[nodiscard]] Spectrum spectrum(const Vector& values) const {
    return {values, std::max(rows, cols), noise};
  }

  void check() const {
    require(rows > 0 && cols > 0 && count > 0, "the matrix is empty");
    require(masses.size() == (transposed ? cols : rows) && masses.allFinite() && masses.minCoeff() > 0,
            "need a finite, positive mass for each row");
  }

  /// `complete(vectors)` gives the triplets of the eigenvectors that are needed.
  template <class Complete>
  [[nodiscard]] Arrays finish(const Eigenpairs& pairs, const Complete& complete) const {
    const Spectrum found = spectrum(pairs.values);
    Triplets triplets = complete(pairs.vectors.topRows(found.needed(count)));
    if (transposed) std::swap(triplets.left, triplets.right);
    orient(triplets, found, masses, count, [this](const std::vector<Index>& tied) {
      const py::gil_scoped_acquire locked;
      const py::object answer = tie_break(tied);
      const auto chosen = std::ranges::find_if(tied, [&](Index row) { return answer.equal(py::int_(row)); });
      require(chosen != tied.end(), "tie_break must return one of the rows that it is given");
      return *chosen;
    });
    return {std::move(triplets.values), std::move(triplets.left), std::move(triplets.right)};
  }
};
}  // namespace inercia::bindings
