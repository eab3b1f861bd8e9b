// What sets a relative of correspondence analysis apart in a replicate: how its points are weighted, and
// which part of the residuals it decomposes. Points are numbered rows first, then columns.
#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
enum class Weight : std::uint8_t { kMass, kOne, kLeftOut };
enum class SquarePart : std::uint8_t { kNone, kSymmetric, kSkew };

/// By default, that of plain correspondence analysis.
struct Geometry {
  std::vector<Weight> weights;  // For each point, or empty for masses throughout.
  SquarePart part = SquarePart::kNone;
  Matrix design;         // Variables on the rows or the columns, one in each row; none if unconstrained.
  Index conditions = 0;  // How many of them, with the constant, are only taken out.
  bool design_on_rows = true;

  [[nodiscard]] Weight weight(Index point) const { return weights.empty() ? Weight::kMass : weights[point]; }
};

/// The residual of a cell is its share of the total times both scales, less the product of both roots.
/// A point with no counts has vanished: both are zero, so the rest is analysed as if it were not there.
struct PointScales {
  explicit PointScales(Index points) : totals(points), scales(points), roots(points) {}

  /// Derives the rest from `totals`, whose first `rows` are those of the rows.
  void weigh(Index rows, const Geometry& geometry) {
    Lanes total{};
    for (Index i = 0; i < rows; ++i) total += totals[i];
    inverse_total = inverse_or_zero(total);
    for (Index i = 0; i < rows && geometry.part != SquarePart::kNone; ++i) {
      totals[i] = totals[rows + i] = (totals[i] + totals[rows + i]) / 2;
    }
    for (std::size_t point = 0; point < totals.size(); ++point) {
      roots[point] = sqrt(totals[point] * inverse_total);
      scales[point] = inverse_or_zero(roots[point]);
    }
    for (Index point = 0; point < std::ssize(geometry.weights); ++point) {
      if (geometry.weights[point] == Weight::kMass) continue;
      scales[point] = broadcast(geometry.weights[point] == Weight::kOne ? 1 : 0);
      roots[point] *= roots[point] * scales[point];
    }
  }

  std::vector<Lanes> totals, scales, roots;
  Lanes inverse_total{};
};

inline void keep_square_part(LaneMatrix& residuals, SquarePart part) {
  const double sign = part == SquarePart::kSkew ? -1 : 1;
  for (Index i = 0; i < residuals.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      residuals(i, j) = (residuals(i, j) + sign * residuals(j, i)) / 2;
      residuals(j, i) = sign * residuals(i, j);
    }
  }
}

/// Replaces residuals by their weighted regression on the constraints, given the conditions.
class Regression {
 public:
  Regression(const Geometry& geometry, Index rows, Index cols)
      : basis_(geometry.design.rows(), geometry.design.cols()),
        along_(geometry.design.rows() - geometry.conditions, geometry.design_on_rows ? cols : rows) {}

  void fit(const Geometry& geometry, const PointScales& points, LaneMatrix& residuals, Pacer& pacer) {
    orthonormalize(geometry.design, points.roots.data() + (geometry.design_on_rows ? 0 : residuals.rows()));
    pacer.spend(basis_.rows() * basis_.rows() * basis_.cols());
    const Window<Lanes> by_site = geometry.design_on_rows ? residuals.all() : residuals.all().transposed();
    const Window<Lanes> constraints{basis_.row(geometry.conditions), along_.rows(), basis_.cols(),
                                    basis_.cols(), 1};
    multiply_rows(constraints, by_site.transposed(), along_.all(), pacer);
    multiply_rows(constraints.transposed(), along_.all().transposed(), by_site, pacer);
  }

 private:
  /// Modified Gram-Schmidt. A variable that the sites drawn cannot tell from the earlier ones becomes zero.
  void orthonormalize(const Matrix& design, const Lanes* roots) {
    const Index sites = design.cols();
    for (Index k = 0; k < design.rows(); ++k) {
      Lanes* vector = basis_.row(k);
      for (Index i = 0; i < sites; ++i) vector[i] = roots[i] * design(k, i);
      const Lanes before = dot(vector, vector, sites);
      for (Index b = 0; b < k; ++b)
        add_multiple(vector, -dot(vector, basis_.row(b), sites), basis_.row(b), sites);
      const Lanes after = dot(vector, vector, sites);
      const Lanes scale = select(after > 1e-14 * before + 1e-24, inverse_or_zero(sqrt(after)), Lanes{});
      for (Index i = 0; i < sites; ++i) vector[i] *= scale;
    }
  }

  LaneMatrix basis_, along_;
};
}  // namespace inercia
