#pragma once
#include <Eigen/Core>
#include <cstdint>
#include <limits>

namespace inercia {
using Eigen::Index;
using Count = std::int64_t;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Row-major, as NumPy's arrays are by default.
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<double>;
using Vector = Eigen::VectorXd;
using IndexVector = Eigen::Matrix<Index, Eigen::Dynamic, 1>;

using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;
using IndexView = Eigen::Ref<const IndexVector>;
using MatrixOutput = Eigen::Ref<Matrix>;

/// The cells of a matrix, row by row.
[[nodiscard]] inline VectorView flattened(const Matrix& matrix) {
  return Vector::Map(matrix.data(), matrix.size());
}
}  // namespace inercia
