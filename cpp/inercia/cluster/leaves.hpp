// Which rows take part in building a tree. The others join one that does, at height 0.
#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "inercia/base/errors.hpp"
#include "inercia/cluster/merges.hpp"

namespace inercia {
/// Divides weights by 4^h, so that the largest is near 1 and none is rounded. Returns h.
inline int normalise_weights(Vector& weights) {
  const int half_exponent = std::ilogb(weights.maxCoeff()) / 2;
  weights *= std::ldexp(1.0, -half_exponent);
  weights *= std::ldexp(1.0, -half_exponent);
  return half_exponent;
}

inline void require_weights(VectorView weights) {
  require(weights.allFinite() && (weights.array() >= 0).all() && (weights.array() > 0).any(),
          "Weights must be finite and not negative, and at least one must be positive.");
}

struct Leaves {
  Indices rows;  // Ascending.
  Vector masses;
  int mass_exponent = 0;  // The masses were divided by 4 to this power.
  Indices massless;
  Merges joined;  // Between rows of the input.

  explicit Leaves(VectorView all_masses) {
    require(all_masses.size() >= 2, "Clustering needs at least 2 rows.");
    require_weights(all_masses);
    rows.reserve(all_masses.size());
    for (Index i = 0; i < all_masses.size(); ++i) (all_masses(i) > 0 ? rows : massless).push_back(i);
    masses = all_masses(rows);
    mass_exponent = normalise_weights(masses);
    require(masses.minCoeff() >= 1e-150 * masses.maxCoeff(),
            "The positive weights span more than 150 orders of magnitude. Set the negligible ones to 0.");
  }

  /// Keeps the first of each set of identical rows, with the mass of them all.
  void pool_twins(const Matrix& points, Watch& watch) {
    const std::size_t slots = std::bit_ceil(2 * rows.size());
    Indices table(slots, -1);
    Pacer pacer(watch);
    Index kept = 0;
    for (Index t = 0; t < std::ssize(rows); ++t) {
      const auto point = points.row(rows[t]);
      std::size_t slot = hash(point) & (slots - 1);
      while (table[slot] >= 0 && points.row(rows[table[slot]]) != point) slot = (slot + 1) & (slots - 1);
      if (const Index twin = table[slot]; twin >= 0) {
        masses(twin) += masses(t);
        joined.push_back({0, rows[twin], rows[t]});
      } else {
        rows[kept] = rows[t];
        masses(kept) = masses(t);
        table[slot] = kept++;
      }
      pacer.spend(32 + points.cols());
    }
    rows.resize(kept);
    masses.conservativeResize(kept);
  }

 private:
  [[nodiscard]] static std::uint64_t hash(Matrix::ConstRowXpr point) {
    constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
    std::uint64_t state = 0;
    for (const double value : point) {
      // Adding 0 turns -0 into 0.
      state = (state ^ std::bit_cast<std::uint64_t>(value + 0.0)) * kGolden;
      state ^= state >> 32U;
    }
    return (state * kGolden) >> 24U;
  }
};
}  // namespace inercia
