#pragma once
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/linalg/lane_tridiagonal.hpp"

namespace inercia {
/// The leading eigenpairs of one positive semi-definite matrix in each lane: Householder's reduction to
/// tridiagonal form, then only the pairs that are wanted.
class LaneEigen {
 public:
  LaneEigen(Index order, Index count)
      : matrix_(order, order), tridiagonal_(order), work_(order), scaled_(count), inverse_(order, count) {}

  /// Write the lower triangle here. `decompose` overwrites it.
  [[nodiscard]] LaneMatrix& matrix() { return matrix_; }

  void decompose(Pacer& pacer) {
    trace_ = Lanes{};
    for (Index i = 0; i < matrix_.rows(); ++i) trace_ += matrix_(i, i);
    for (Index i = matrix_.rows() - 1; i > 1; --i) {
      reflect(i);
      pacer.spend(i * i);
    }
    normalize();
    tridiagonal_eigenvalues(tridiagonal_, scaled_, pacer);
  }

  /// Decomposes a copy of the lower triangle of `symmetric`, with `shift` added to its diagonal.
  void decompose(const LaneMatrix& symmetric, Lanes shift, Pacer& pacer) {
    for (Index i = 0; i < matrix_.rows(); ++i) {
      std::copy_n(symmetric.row(i), i + 1, matrix_.row(i));
      matrix_(i, i) += shift;
    }
    decompose(pacer);
  }

  [[nodiscard]] Lanes trace() const { return trace_; }
  /// The root of the sum of the squares of all the eigenvalues.
  [[nodiscard]] Lanes norm() const { return norm_; }
  [[nodiscard]] Lanes eigenvalue(Index k) const { return scaled_[k] * norm_; }

  /// Writes the eigenvectors in the rows of `vectors`, which is `count` by `order`.
  void eigenvectors(LaneMatrix& vectors, Pacer& pacer) {
    inverse_.solve(tridiagonal_, scaled_, vectors, pacer);
    for (Index i = 2; i < matrix_.rows(); ++i) {
      const Lanes* v = matrix_.row(i);
      for (Index k = 0; k < vectors.rows(); ++k)
        add_multiple(vectors.row(k), -dot(v, vectors.row(k), i), v, i);
      pacer.spend(i * vectors.rows());
    }
  }

 private:
  /// Clears row `last` up to its sub-diagonal with the reflection I - v v', and leaves v in its place.
  void reflect(Index last) {
    Lanes* v = matrix_.row(last);
    const Lanes norm = sqrt(dot(v, v, last));
    const Lanes off = select(v[last - 1] < 0, norm, -norm);
    tridiagonal_.off[last] = off;
    v[last - 1] -= off;
    // A row of rounding errors is left alone: their squares could underflow and spoil the reflection.
    const Lanes scale = select(norm > 1e-100, 1 / sqrt(-off * v[last - 1]), Lanes{});
    for (Index i = 0; i < last; ++i) v[i] *= scale;

    Lanes* w = work_.data();
    for (Index i = 0; i < last; ++i) {
      const Lanes* row = matrix_.row(i);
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
      Lanes* row = matrix_.row(i);
      const Lanes vi = -v[i];
      const Lanes wi = -w[i];
      for (Index j = 0; j <= i; ++j) row[j] = multiply_add(vi, w[j], multiply_add(wi, v[j], row[j]));
    }
  }

  void normalize() {
    const Index size = matrix_.rows();
    auto& [diagonal, off, off_squared] = tridiagonal_;
    for (Index i = 0; i < size; ++i) diagonal[i] = matrix_(i, i);
    if (size > 1) off[1] = matrix_(1, 0);
    norm_ = sqrt(dot(diagonal.data(), diagonal.data(), size) + 2 * dot(off.data(), off.data(), size));
    const Lanes scale = inverse_or_zero(norm_);
    for (Index i = 0; i < size; ++i) {
      diagonal[i] *= scale;
      off[i] *= scale;
      off_squared[i] = max(off[i] * off[i], broadcast(1e-36));
    }
  }

  LaneMatrix matrix_;
  LaneTridiagonal tridiagonal_;
  std::vector<Lanes> work_;
  std::vector<Lanes> scaled_;  // The eigenvalues over `norm_`.
  InverseIteration inverse_;
  Lanes trace_{}, norm_{};
};
}  // namespace inercia
