// Leading eigenvalues and eigenvectors of one symmetric tridiagonal matrix in each lane.
#pragma once
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
/// Positive semi-definite, with a Frobenius norm of 1 or 0. off[i] joins rows i - 1 and i; off[0] is unused.
struct LaneTridiagonal {
  explicit LaneTridiagonal(Index order) : diagonal(order), off(order + 1), off_squared(order) {}

  [[nodiscard]] Index size() const { return std::ssize(diagonal); }

  std::vector<Lanes> diagonal, off;
  std::vector<Lanes> off_squared;  // Never quite zero, so that a zero minor cannot wipe out the later ones.
};

/// The characteristic polynomial at a point, up to a positive factor, and the eigenvalues above that point.
struct Characteristic {
  Lanes value, slope, half_curvature;
  LaneMask above;
};

[[nodiscard]] inline LaneMask signs_differ(Lanes a, Lanes b) {
  return (std::bit_cast<LaneMask>(a) ^ std::bit_cast<LaneMask>(b)) < 0;
}

/// The recurrence of the leading minors of xI - T, whose changes of sign are Sturm's count.
[[nodiscard]] inline Characteristic characteristic(const LaneTridiagonal& matrix, Lanes x) {
  constexpr std::int64_t kExponent = std::int64_t{0x7FF} << 52;
  Characteristic last{broadcast(1), Lanes{}, Lanes{}, LaneMask{}};
  Characteristic now{x - matrix.diagonal[0], broadcast(1), Lanes{}, LaneMask{}};
  now.above = -signs_differ(now.value, last.value);
  for (Index i = 1; i < matrix.size(); ++i) {
    const Lanes shift = x - matrix.diagonal[i];
    const Lanes link = -matrix.off_squared[i];
    const Lanes value = multiply_add(shift, now.value, link * last.value);
    const Characteristic next{
        value, multiply_add(shift, now.slope, multiply_add(link, last.slope, now.value)),
        multiply_add(shift, now.half_curvature, multiply_add(link, last.half_curvature, now.slope)),
        now.above - signs_differ(value, now.value)};
    last = now;
    now = next;
    if (i % 6 != 0) continue;
    // The minors shrink geometrically, so bring them back near 1 by an exact power of two.
    const auto magnitude = std::bit_cast<LaneMask>(max(abs(now.value), abs(last.value))) & kExponent;
    const auto scale = std::bit_cast<Lanes>(kExponent - (std::int64_t{1} << 52) - magnitude);
    for (Characteristic* minor : {&last, &now}) {
      *minor = {minor->value * scale, minor->slope * scale, minor->half_curvature * scale, minor->above};
    }
  }
  return now;
}

/// The eigenvalue that has `rank` others above it, known to be at most `upper`, to within about 1e-13.
///
/// Laguerre's iteration converges cubically, without overshooting, to the nearest root on one side. Sturm's
/// count tells whether that root is the one wanted. If not, or at a multiple root, the bracket is halved.
[[nodiscard]] inline Lanes tridiagonal_eigenvalue(const LaneTridiagonal& matrix, Index rank, Lanes upper,
                                                  Lanes x) {
  constexpr double kTolerance = 1e-14;
  constexpr int kLaguerreSteps = 16;
  const double n = matrix.size();
  Lanes lower{};
  LaneMask open = upper > kTolerance;
  for (int iteration = 0; any(open); ++iteration) {
    const Characteristic p = characteristic(matrix, x);
    const LaneMask too_low = p.above > rank;
    lower = select(too_low, x, lower);
    upper = select(too_low, upper, x);
    const Lanes spread = (n - 1) * ((n - 1) * p.slope * p.slope - 2 * n * p.value * p.half_curvature);
    const Lanes step = n * abs(p.value) / (abs(p.slope) + sqrt(max(spread, Lanes{})));
    const Lanes proposal = x + select(too_low, step, -step);
    const LaneMask aimed = (p.above + too_low == rank) & (signs_differ(p.value, p.slope) == too_low);
    const LaneMask arrived = aimed & (step < kTolerance);
    const LaneMask inside =
        (proposal >= lower) & (proposal <= upper) & -static_cast<Index>(iteration < kLaguerreSteps);
    // A lane that has converged must freeze, or its result would depend on its neighbours.
    x = select(open, select(arrived | (aimed & inside), proposal, (lower + upper) / 2), x);
    open &= ~arrived & (upper - lower > kTolerance / 8);
  }
  return max(x, Lanes{});
}

/// The largest eigenvalues, in descending order.
inline void tridiagonal_eigenvalues(const LaneTridiagonal& matrix, std::vector<Lanes>& values, Pacer& pacer) {
  Lanes upper = broadcast(1);
  Lanes remainder = broadcast(1);  // The sum of the squares of the eigenvalues still to find.
  for (Index k = 0; k < std::ssize(values); ++k) {
    const Lanes start = min(sqrt(max(remainder, Lanes{})), k == 0 ? upper : 0.8 * upper);
    values[k] = upper = min(upper, tridiagonal_eigenvalue(matrix, k, upper, start));
    remainder -= upper * upper;
    pacer.spend(64 * matrix.size());
  }
}

/// Eigenvectors for known eigenvalues: two rounds of inverse iteration, each followed by Gram-Schmidt so that
/// equal eigenvalues get different vectors. All vectors advance together, which hides the latency of each.
class InverseIteration {
 public:
  InverseIteration(Index size, Index count) : starts_(count, size), factors_(size * count) {
    for (Index i = 0; i < starts_.size(); ++i) starts_(i) = std::sin((i + 1.0) * (i + 1.0));
  }

  /// Writes one unit vector in each row of `vectors`.
  void solve(const LaneTridiagonal& matrix, const std::vector<Lanes>& values, LaneMatrix& vectors,
             Pacer& pacer) {
    factorize(matrix, values);
    for (Index i = 0; i < starts_.size(); ++i) vectors.row(0)[i] = broadcast(starts_(i));
    for (int round = 0; round < 2; ++round) {
      substitute(vectors);
      orthonormalize(vectors, pacer);
    }
  }

 private:
  /// One step of Gaussian elimination with row exchanges, and the row of the upper triangle that it leaves.
  struct Elimination {
    Lanes inverse_pivot, first, second, multiplier;
    LaneMask exchanged;
  };

  void factorize(const LaneTridiagonal& matrix, const std::vector<Lanes>& values) {
    constexpr double kSmallestPivot = std::numeric_limits<double>::epsilon();
    const Index count = starts_.rows();
    // Until its turn, a row keeps its leading entry in `inverse_pivot`.
    for (Index k = 0; k < count; ++k) {
      factors_[k].inverse_pivot = matrix.diagonal[0] - values[k];
      factors_[k].first = matrix.off[1];
    }
    for (Index i = 0; i < matrix.size(); ++i) {
      const bool last = i + 1 == matrix.size();
      const Lanes below = matrix.off[i + 1];
      const Lanes far = last ? Lanes{} : matrix.off[i + 2];
      for (Index k = 0; k < count; ++k) {
        Elimination& row = factors_[i * count + k];
        const Lanes lead =
            select(abs(row.inverse_pivot) < kSmallestPivot, broadcast(kSmallestPivot), row.inverse_pivot);
        const Lanes beside = row.first;
        const Lanes next = last ? Lanes{} : matrix.diagonal[i + 1] - values[k];
        const LaneMask exchanged = abs(below) > abs(lead);
        const Lanes inverse = 1 / select(exchanged, below, lead);
        row = {inverse, select(exchanged, next, beside), select(exchanged, far, Lanes{}),
               select(exchanged, lead, below) * inverse, exchanged};
        if (last) continue;
        Elimination& following = factors_[(i + 1) * count + k];
        following.inverse_pivot = select(exchanged, beside, next) - row.multiplier * row.first;
        following.first = select(exchanged, -row.multiplier * far, far);
      }
    }
  }

  void substitute(LaneMatrix& vectors) const {
    const Index count = vectors.rows();
    const Index size = vectors.cols();
    for (Index i = 0; i + 1 < size; ++i) {
      for (Index k = 0; k < count; ++k) {
        const Elimination& row = factors_[i * count + k];
        Lanes* x = vectors.row(k) + i;
        const Lanes kept = select(row.exchanged, x[1], x[0]);
        x[1] = select(row.exchanged, x[0], x[1]) - row.multiplier * kept;
        x[0] = kept;
      }
    }
    for (Index i = size - 1; i >= 0; --i) {
      for (Index k = 0; k < count; ++k) {
        const Elimination& row = factors_[i * count + k];
        Lanes* x = vectors.row(k) + i;
        Lanes rest = x[0];
        if (i + 2 < size) rest -= row.second * x[2];
        if (i + 1 < size) rest -= row.first * x[1];
        x[0] = rest * row.inverse_pivot;
      }
    }
  }

  static void orthonormalize(LaneMatrix& vectors, Pacer& pacer) {
    const Index size = vectors.cols();
    for (Index k = 0; k < vectors.rows(); ++k) {
      Lanes* x = vectors.row(k);
      const Lanes scale = inverse_or_zero(sqrt(dot(x, x, size)));
      for (Index i = 0; i < size; ++i) x[i] *= scale;
      for (Index later = k + 1; later < vectors.rows(); ++later) {
        add_multiple(vectors.row(later), -dot(x, vectors.row(later), size), x, size);
      }
      pacer.spend(size * vectors.rows());
    }
  }

  Matrix starts_;
  std::vector<Elimination> factors_;
};
}  // namespace inercia
