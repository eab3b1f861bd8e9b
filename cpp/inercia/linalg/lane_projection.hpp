#pragma once
#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
/// Projects fixed directions out of a matrix on both sides: (I - L'L) X (I - R'R).
class LaneProjection {
 public:
  /// The rows of `left` and of `right` are orthonormal. Both must outlive this.
  LaneProjection(const Matrix& left, const Matrix& right)
      : left_(window(left)),
        right_(window(right)),
        along_left_(left.rows(), right.cols()),
        along_right_(left.cols(), right.rows()),
        rest_(left.cols(), right.cols()) {}

  /// Needs at least one direction on the right.
  const LaneMatrix& remove(const LaneMatrix& matrix, Pacer& pacer) {
    multiply_rows(matrix.all(), right_, along_right_.all(), pacer);
    multiply_rows(along_right_.all(), right_.transposed(), rest_.all(), pacer);
    for (Index cell = 0; cell < rest_.rows() * rest_.cols(); ++cell) {
      rest_.row(0)[cell] = matrix.row(0)[cell] - rest_.row(0)[cell];
    }
    multiply_rows(left_, rest_.all().transposed(), along_left_.all(), pacer);
    for (Index i = 0; i < rest_.rows(); ++i) {
      for (Index k = 0; k < left_.rows; ++k) {
        add_multiple(rest_.row(i), broadcast(-left_(k, i)), along_left_.row(k), rest_.cols());
      }
      pacer.spend(left_.rows * rest_.cols());
    }
    return rest_;
  }

 private:
  Window<const double> left_, right_;
  LaneMatrix along_left_, along_right_, rest_;
};
}  // namespace inercia
