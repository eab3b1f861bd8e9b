// Covariance matrices in which blocks of columns are linked only by noise, and what is measured of them.
#pragma once
#include <span>
#include <vector>

#include "inercia/factor/lane_components.hpp"
#include "inercia/resample/moment_scheme.hpp"
#include "inercia/resample/wishart_scheme.hpp"

namespace inercia {
/// A measure of a lower triangle whose diagonal blocks are positive semi-definite: the sum of the squares
/// between the blocks, or of all the cells if none is given, and then the largest eigenvalues.
class NullSpectrum {
 public:
  NullSpectrum(Index order, IndexView block_ends, Index count)
      : ends_(block_ends), eigen_(order, count), values_(1 + count) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  std::span<const Lanes> evaluate(const LaneMatrix& matrix, Pacer& pacer) {
    Lanes between{};
    for (Index block = 1; block < ends_.size(); ++block) {
      for (Index i = ends_(block - 1); i < ends_(block); ++i) {
        between += 2 * dot(matrix.row(i), matrix.row(i), ends_(block - 1));
      }
    }
    const Lanes shift = sqrt(between);  // It leaves no eigenvalue negative.
    eigen_.decompose(matrix, shift, pacer);
    values_[0] = ends_.size() > 0 ? between : eigen_.norm() * eigen_.norm();
    for (Index k = 1; k < size(); ++k) values_[k] = eigen_.eigenvalue(k - 1) - shift;
    return values_;
  }

 private:
  IndexVector ends_;
  LaneEigen eigen_;
  std::vector<Lanes> values_;
};

/// Independent normal variables, given their sample variances.
class IndependentNormals {
 public:
  /// `identity` must outlive the scheme.
  IndependentNormals(const Matrix& identity, VectorView deviations, Count df)
      : wishart_(identity, df),
        deviations_(deviations),
        factors_(deviations.size()),
        matrix_(deviations.size(), deviations.size()) {}

  [[nodiscard]] Count cost() const { return wishart_.cost(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const LaneMatrix& drawn = wishart_.draw(batch, pacer);
    for (Index i = 0; i < matrix_.rows(); ++i) {
      factors_[i] = deviations_(i) * inverse_or_zero(sqrt(drawn(i, i)));
      for (Index j = 0; j <= i; ++j) matrix_(i, j) = drawn(i, j) * factors_[i] * factors_[j];
    }
    return matrix_;
  }

 private:
  WishartCovariances wishart_;
  Vector deviations_;
  std::vector<Lanes> factors_;
  LaneMatrix matrix_;
};

/// A replicate's noise is `weights` times the difference of its scaled covariances from `centre`, cell by
/// cell. Where the weights are positive, L'A + A'L is taken off it, with A = `solver` (L noise): the change
/// in the loadings L that explains most of it. `base` is then added.
struct NoiseModel {
  Matrix centre, weights, base, loadings, solver;
};

class BootstrapNoise {
 public:
  /// The arguments must outlive the scheme.
  BootstrapNoise(const Matrix& cells, const SurveyDesign& design, const ColumnLayout& layout,
                 const NoiseModel& model, Pacer& pacer)
      : model_(&model),
        moments_(cells, design, pacer),
        spread_(layout, cells.cols()),
        noise_(cells.cols(), cells.cols()),
        pull_(model.loadings.rows(), cells.cols()),
        change_(model.loadings.rows(), cells.cols()) {}

  [[nodiscard]] Count cost() const { return moments_.cost() + model_->solver.size(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const auto& [centre, weights, base, loadings, solver] = *model_;
    const LaneMoments& moments = moments_.draw(batch, pacer);
    spread_.scale({moments.means.row(0), &moments.covariances}, pacer);
    for (Index cell = 0; cell < centre.size(); ++cell) {
      noise_.row(0)[cell] = (spread_.matrix().row(0)[cell] - centre(cell)) * weights(cell);
    }
    multiply_rows(window(loadings), noise_.all(), pull_.all(), pacer);
    std::fill_n(change_.row(0), loadings.size(), Lanes{});
    for (Index a = 0; a < solver.rows(); ++a) {
      const Lanes pull = pull_.row(0)[a];
      Lanes* change = change_.row(0);
      for (Index b = 0; b < solver.cols(); ++b)
        change[b] = multiply_add(pull, broadcast(solver(a, b)), change[b]);
      pacer.spend(solver.cols());
    }
    for (Index i = 0; i < noise_.rows(); ++i) {
      for (Index j = 0; j <= i; ++j) {
        Lanes cell = noise_(i, j) + base(i, j);
        for (Index k = 0; k < loadings.rows() && weights(i, j) > 0; ++k) {
          cell -= loadings(k, i) * change_(k, j) + loadings(k, j) * change_(k, i);
        }
        noise_(i, j) = cell;
      }
    }
    return noise_;
  }

 private:
  const NoiseModel* model_;
  ResampledMoments moments_;
  ScaledSpread spread_;
  LaneMatrix noise_, pull_, change_;
};
}  // namespace inercia
