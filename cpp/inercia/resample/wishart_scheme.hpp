// Covariance matrices of normal samples, for when a matrix and its sample size are all that is known.
#pragma once
#include <cmath>
#include <optional>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
class NormalStream {
 public:
  explicit NormalStream(Stream stream) : stream_(stream) {}

  /// By Marsaglia's polar method, which gives two at a time.
  double normal() {
    if (spare_) return std::exchange(spare_, std::nullopt).value_or(0);
    for (;;) {
      const double u = 2 * stream_.uniform() - 1;
      const double v = 2 * stream_.uniform() - 1;
      const double square = u * u + v * v;
      if (square >= 1) continue;
      const double scale = std::sqrt(-2 * std::log(square) / square);
      spare_ = v * scale;
      return u * scale;
    }
  }

  /// Twice a gamma variable, by Marsaglia and Tsang's rejection from a cubed normal.
  double chi_square(Count df) {
    if (df == 1) return std::pow(normal(), 2);
    const double mode = df / 2.0 - 1.0 / 3;
    for (;;) {
      const double x = normal();
      const double t = x / std::sqrt(9 * mode);
      if (t <= -1) continue;
      const double excess = t * (3 + t * (3 + t));  // (1 + t)^3 - 1, without cancelling for huge df.
      if (std::log(stream_.uniform()) < x * x / 2 + mode * (3 * std::log1p(t) - excess)) {
        return 2 * mode * (1 + excess);
      }
    }
  }

 private:
  Stream stream_;
  std::optional<double> spare_;
};

/// Wishart matrices over their degrees of freedom, whose mean is root root', by Bartlett's decomposition.
class WishartCovariances {
 public:
  /// `root` must outlive the scheme.
  WishartCovariances(const Matrix& root, Count df)
      : root_(&root),
        df_(df),
        triangle_(root.cols(), root.cols()),
        mixed_(root.rows(), root.cols()),
        covariances_(root.rows(), root.rows()) {
    require(df > 0 && root.size() > 0, "need a matrix, and at least one degree of freedom");
  }

  [[nodiscard]] Count cost() const { return root_->size() * (8 + root_->rows()); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const double scale = 1 / std::sqrt(static_cast<double>(df_));
    for (Index lane = 0; lane < kLanes; ++lane) {
      NormalStream stream(batch.stream(lane));
      for (Index i = 0; i < std::min<Count>(triangle_.rows(), df_); ++i) {
        triangle_(i, i)[lane] = scale * std::sqrt(stream.chi_square(df_ - i));
        for (Index j = i + 1; j < triangle_.cols(); ++j) triangle_(i, j)[lane] = scale * stream.normal();
      }
    }
    multiply_rows(window(*root_), triangle_.all(), mixed_.all(), pacer);
    multiply_rows(mixed_.all(), mixed_.all(), covariances_.all(), pacer);
    return covariances_;
  }

 private:
  const Matrix* root_;
  Count df_;
  LaneMatrix triangle_, mixed_, covariances_;
};
}  // namespace inercia
