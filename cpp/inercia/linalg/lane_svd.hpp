#pragma once
#include "inercia/linalg/lane_eigen.hpp"

namespace inercia {
/// The leading singular values and left vectors of one wide matrix S in each lane, from the product S S'.
class LaneSvd {
 public:
  /// For matrices of `rows` rows, with `count` <= `rows` values each. With none, only `total` is computed.
  LaneSvd(Index rows, Index count) : count_(count), eigen_(count > 0 ? rows : 0, count) {}

  void decompose(const LaneMatrix& matrix, Pacer& pacer) {
    if (count_ == 0) {
      total_ = dot(matrix.row(0), matrix.row(0), matrix.rows() * matrix.cols());
      return;
    }
    multiply_rows(matrix.all(), matrix.all(), eigen_.matrix().all(), pacer, Part::kLower);
    eigen_.decompose(pacer);
    total_ = eigen_.trace();
  }

  /// The sum of all the squared singular values.
  [[nodiscard]] Lanes total() const { return total_; }
  /// The square of singular value k.
  [[nodiscard]] Lanes eigenvalue(Index k) const { return eigen_.eigenvalue(k); }
  /// Writes the left singular vectors in the rows of `vectors`, which is `count` by `rows`.
  void left_vectors(LaneMatrix& vectors, Pacer& pacer) { eigen_.eigenvectors(vectors, pacer); }

 private:
  Index count_;
  LaneEigen eigen_;
  Lanes total_{};
};
}  // namespace inercia
