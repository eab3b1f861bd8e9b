// Leading eigenpairs of X'X for a centred sparse X, with repeated eigenvalues as often as they occur.
#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "inercia/linalg/lanczos.hpp"
#include "inercia/linalg/singular_triplets.hpp"
#include "inercia/linalg/sparse_matrix.hpp"

namespace inercia {
/// X'X itself, for a matrix with few columns.
[[nodiscard]] inline Matrix cross_product(const CentredSparse& x, Pacer& pacer) {
  constexpr Index kBlock = SparseCrossProduct::kBlock;
  SparseCrossProduct op(x);
  Matrix product(op.size() + kBlock, op.size());
  Matrix units(kBlock, op.size());
  for (Index first = 0; first < op.size(); first += kBlock) {
    units.setZero();
    units.rightCols(op.size() - first).diagonal().setOnes();
    op.apply(units, product.middleRows(first, kBlock), pacer);
  }
  // Averaging leaves only second-order rounding in the null space.
  return (product.topRows(op.size()) + product.topRows(op.size()).transpose()) / 2;
}

[[nodiscard]] inline bool suits_lanczos(Index order, Index count) { return order > 4 * count + 64; }

/// The `extra` pairs merged into `pairs`, in descending order. Values without a vector are dropped.
[[nodiscard]] inline Eigenpairs merged(const Eigenpairs& pairs, const Eigenpairs& extra) {
  const Index size = pairs.vectors.rows() + extra.vectors.rows();
  Eigenpairs all{Vector(size), Matrix(size, extra.vectors.cols())};
  all.values << pairs.values.head(pairs.vectors.rows()), extra.values.head(extra.vectors.rows());
  all.vectors << pairs.vectors, extra.vectors;
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(-all.values(k), k); });
  return {all.values(order), all.vectors(order, Eigen::all)};
}

/// A fit needs vectors that are right to rounding, and all of a tie that its last axis falls in. A replicate
/// needs neither.
enum class Purpose : std::uint8_t { kFit, kReplicate };

/// At least `count` pairs, or all. Lanczos sees only a few copies of an eigenvalue, so after a tie what it
/// has found is taken out of the matrix, and it runs again until nothing as large is left.
[[nodiscard]] inline Eigenpairs leading_eigenpairs(const CentredSparse& x, Index count, Purpose purpose,
                                                   Pacer& pacer) {
  const Index order = x.cells.cols();
  const auto solve = [&](const CentredSparse& matrix, Index wanted) -> Eigenpairs {
    SparseCrossProduct op(matrix);
    try {
      const double enough = purpose == Purpose::kFit ? 1e-15 : 1e-7;
      std::optional<Eigenpairs> pairs = Lanczos(op, wanted, enough).solve(1000 + 10 * order, pacer);
      if (pairs) return *std::move(pairs);
    } catch (const BadScale&) {
      return {Vector::Zero(wanted), Matrix::Zero(wanted, order)};
    }
    throw std::invalid_argument("The axes did not converge. Ask for fewer, or pass a dense table.");
  };
  if (!suits_lanczos(order, count)) return symmetric_eigenpairs(cross_product(x, pacer));
  Eigenpairs found = solve(x, count);
  if (!Spectrum(found.values, x.cells.rows(), 0).has_ties()) return found;
  for (Index known = count; suits_lanczos(order, known); known *= 2) {
    CentredSparse rest = x;
    rest.subtract(x.times(found.vectors, pacer), found.vectors);
    const Eigenpairs more = solve(rest, known);
    const double margin = purpose == Purpose::kFit ? 1 - 1e-8 : 1 + 1e-8;
    if (more.values(0) <= std::max(margin * found.values(count - 1), 1e-14 * found.values(0))) {
      return {found.values.head(known), found.vectors};
    }
    found = merged(found, more);
  }
  return symmetric_eigenpairs(cross_product(x, pacer));
}
}  // namespace inercia
