#pragma once
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/linalg/lane_tridiagonal.hpp"

namespace inercia {
/// The leading singular values and vectors of one wide matrix S in each lane: the cross-product S S',
/// Householder's reduction to tridiagonal form, then only the eigenpairs that are wanted.
class LaneSvd {
 public:
  /// For matrices of `rows` rows, with `count` <= `rows` values each. With none, only `total` is computed.
  LaneSvd(Index rows, Index count)
      : product_(count > 0 ? rows : 0, rows),
        tridiagonal_(rows),
        work_(rows),
        scaled_(count),
        inverse_(rows, count) {}

  void decompose(const LaneMatrix& matrix, Pacer& pacer) {
    if (scaled_.empty()) {
      total_ = dot(matrix.row(0), matrix.row(0), matrix.rows() * matrix.cols());
      return;
    }
    multiply_rows(matrix.all(), matrix.all(), product_.all(), pacer, Part::kLower);
    total_ = Lanes{};
    for (Index i = 0; i < product_.rows(); ++i) total_ += product_(i, i);
    for (Index i = product_.rows() - 1; i > 1; --i) {
      reflect(i);
      pacer.spend(i * i);
    }
    normalize();
    tridiagonal_eigenvalues(tridiagonal_, scaled_, pacer);
  }

  /// The sum of all the squared singular values.
  [[nodiscard]] Lanes total() const { return total_; }
  /// The square of singular value k.
  [[nodiscard]] Lanes eigenvalue(Index k) const { return scaled_[k] * norm_; }

  /// Writes the left singular vectors in the rows of `vectors`, which is `count` by `rows`.
  void left_vectors(LaneMatrix& vectors, Pacer& pacer) {
    inverse_.solve(tridiagonal_, scaled_, vectors, pacer);
    for (Index i = 2; i < product_.rows(); ++i) {
      const Lanes* v = product_.row(i);
      for (Index k = 0; k < vectors.rows(); ++k)
        add_multiple(vectors.row(k), -dot(v, vectors.row(k), i), v, i);
      pacer.spend(i * vectors.rows());
    }
  }

 private:
  /// Clears row `last` up to its sub-diagonal with the reflection I - v v', and leaves v in its place.
  void reflect(Index last) {
    Lanes* v = product_.row(last);
    const Lanes norm = sqrt(dot(v, v, last));
    const Lanes off = select(v[last - 1] < 0, norm, -norm);
    tridiagonal_.off[last] = off;
    v[last - 1] -= off;
    // A row of rounding errors is left alone: their squares could underflow and spoil the reflection.
    const Lanes scale = select(norm > 1e-100, 1 / sqrt(-off * v[last - 1]), Lanes{});
    for (Index i = 0; i < last; ++i) v[i] *= scale;

    Lanes* w = work_.data();
    for (Index i = 0; i < last; ++i) {
      const Lanes* row = product_.row(i);
      const Lanes vi = v[i];
      Lanes along = row[i] * vi;
      for (Index j = 0; j < i; ++j) {
        along = multiply_add(row[j], v[j], along);
        w[j] = multiply_add(row[j], vi, w[j]);
      }
      w[i] = along;
    }
    add_multiple(w, dot(v, w, last) * -0.5, v, last);
    for (Index i = 0; i < last; ++i) {
      Lanes* row = product_.row(i);
      const Lanes vi = -v[i];
      const Lanes wi = -w[i];
      for (Index j = 0; j <= i; ++j) row[j] = multiply_add(vi, w[j], multiply_add(wi, v[j], row[j]));
    }
  }

  void normalize() {
    const Index size = product_.rows();
    auto& [diagonal, off, off_squared] = tridiagonal_;
    for (Index i = 0; i < size; ++i) diagonal[i] = product_(i, i);
    if (size > 1) off[1] = product_(1, 0);
    norm_ = sqrt(dot(diagonal.data(), diagonal.data(), size) + 2 * dot(off.data(), off.data(), size));
    const Lanes scale = inverse_or_zero(norm_);
    for (Index i = 0; i < size; ++i) {
      diagonal[i] *= scale;
      off[i] *= scale;
      off_squared[i] = max(off[i] * off[i], broadcast(1e-36));
    }
  }

  LaneMatrix product_;
  LaneTridiagonal tridiagonal_;
  std::vector<Lanes> work_;
  std::vector<Lanes> scaled_;  // The eigenvalues over `norm_`.
  InverseIteration inverse_;
  Lanes total_{}, norm_{};
};
}  // namespace inercia
