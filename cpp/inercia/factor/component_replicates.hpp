// What a bootstrap measures of a PCA, FAMD or MFA: its eigenvalues, its points, and how its axes mix.
#pragma once
#include <span>
#include <vector>

#include "inercia/factor/resampled_spread.hpp"
#include "inercia/linalg/axis_matching.hpp"

namespace inercia {
/// Matrices are axes by points; the individuals asked for come before the columns.
struct ObservedComponents {
  Matrix vectors;  // On the kept and the spare axes.
  IndexVector blocks;
  Matrix individuals;  // One in each row, in the units of the sample's cells.
  Matrix origin;       // What the points' deviations are measured from.
  bool loadings;       // Follow the columns' eigenvectors, in place of their coordinates.
};

/// An analysis for `Bootstrap`.
class ComponentReplicate {
 public:
  /// Both must outlive this.
  ComponentReplicate(const NumericSample& sample, const ObservedComponents& observed, Index shown,
                     bool follow)
      : observed_(&observed),
        kinds_(&sample.layout.kinds),
        components_(sample.layout, sample.rows(), follow ? observed.vectors.rows() : shown),
        matcher_(observed.blocks),
        agreement_(observed.vectors.rows(), observed.vectors.rows()),
        stretched_(shown, observed.vectors.rows()),
        coefficients_(shown, columns()),
        deviations_(shown, observed.origin.cols()),
        values_(shown + 2),
        totals_(observed.origin.cols(), broadcast(1)),
        weights_(totals_.size()) {}

  /// The total inertia, the eigenvalues, and 1 where the imputation did not converge.
  std::span<const Lanes> evaluate(SpreadDraw draw, Pacer& pacer) {
    components_.decompose(draw.spread, pacer);
    values_.front() = components_.trace();
    for (Index k = 0; k < deviations_.rows(); ++k) values_[1 + k] = components_.eigenvalue(k);
    values_.back() = select(draw.failed, broadcast(1), Lanes{});
    for (Index j = 0; j < columns(); ++j) {
      if ((*kinds_)(j) == ColumnLayout::kLevel) totals_[individuals() + j] = draw.spread.means[j];
    }
    return values_;
  }

  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] const std::vector<Lanes>& totals() const { return totals_; }
  [[nodiscard]] const std::vector<Lanes>& weights() const { return weights_; }

  const LaneMatrix& locate(SpreadDraw draw, Lanes active, Pacer& pacer) {
    const Window<const Lanes> vectors = components_.vectors(pacer).all();
    multiply_rows(window(observed_->vectors), vectors, agreement_.all(), pacer);
    const Window<const Lanes> alignment = matcher_.match(agreement_, pacer).all().top(deviations_.rows());
    for (Index b = 0; b < vectors.rows; ++b) {
      const Lanes stretch = observed_->loadings ? broadcast(1) : sqrt(components_.eigenvalue(b));
      for (Index k = 0; k < alignment.rows; ++k) stretched_(k, b) = alignment(k, b) * stretch;
    }
    const Window<Lanes> of_columns{deviations_.row(0) + individuals(), alignment.rows, columns(),
                                   deviations_.cols(), 1};
    multiply_rows(stretched_.all(), vectors.transposed(), of_columns, pacer);
    for (Index j = 0; j < columns() && !observed_->loadings; ++j) {
      const Lanes scale = inverse_or_zero(sqrt(components_.scaled().masses()[j]));
      for (Index k = 0; k < alignment.rows; ++k) of_columns(k, j) *= scale;
    }
    if (individuals() > 0) {
      multiply_rows(alignment, vectors.transposed(), coefficients_.all(), pacer);
      place_individuals(draw.spread.means, pacer);
    }
    for (Index i = 0; i < deviations_.cols(); ++i) {
      weights_[i] = select(totals_[i] > 0, active, Lanes{});
      for (Index k = 0; k < alignment.rows; ++k) {
        deviations_(k, i) = (deviations_(k, i) - observed_->origin(k, i)) * weights_[i];
      }
    }
    return deviations_;
  }

 private:
  [[nodiscard]] Index columns() const { return observed_->vectors.cols(); }
  [[nodiscard]] Index individuals() const { return observed_->individuals.rows(); }

  /// An individual keeps their values, which each replicate centres and scales anew.
  void place_individuals(const Lanes* means, Pacer& pacer) {
    const Window<Lanes> out{deviations_.row(0), deviations_.rows(), individuals(), deviations_.cols(), 1};
    for (Index k = 0; k < out.rows; ++k) {
      for (Index j = 0; j < columns(); ++j) coefficients_(k, j) *= components_.scaled().factors()[j];
    }
    multiply_rows(coefficients_.all(), window(observed_->individuals), out, pacer);
    for (Index k = 0; k < out.rows; ++k) {
      const Lanes centre = dot(coefficients_.row(k), means, columns());
      for (Index i = 0; i < out.cols; ++i) out(k, i) -= centre;
    }
  }

  const ObservedComponents* observed_;
  const IndexVector* kinds_;
  LaneComponents components_;
  AxisMatcher matcher_;
  LaneMatrix agreement_, stretched_, coefficients_, deviations_;
  std::vector<Lanes> values_, totals_, weights_;
};

/// A measure: the covariances of a replicate's scores on fixed axes, row by row.
class ScoreCovariances {
 public:
  /// `axes` has one in each row. Both must outlive this.
  ScoreCovariances(const NumericSample& sample, const Matrix& axes)
      : axes_(window(axes)),
        spread_(sample.layout, sample.rows()),
        half_(axes.rows(), sample.rows()),
        values_(axes.rows() * axes.rows()) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  std::span<const Lanes> evaluate(SpreadDraw draw, Pacer& pacer) {
    spread_.scale(draw.spread, pacer);
    multiply_rows(axes_, spread_.matrix().all(), half_.all(), pacer);
    const Window<Lanes> out{values_.data(), axes_.rows, axes_.rows, axes_.rows, 1};
    spread_.is_root() ? multiply_rows(half_.all(), half_.all(), out, pacer)
                      : multiply_rows(axes_, half_.all(), out, pacer);
    return values_;
  }

 private:
  Window<const double> axes_;
  ScaledSpread spread_;
  LaneMatrix half_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
