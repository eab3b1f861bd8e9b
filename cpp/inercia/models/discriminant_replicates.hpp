// The discriminant analysis of rows that were resampled within their groups.
#pragma once
#include <vector>

#include "inercia/linalg/axis_matching.hpp"
#include "inercia/linalg/lane_solve.hpp"
#include "inercia/models/group_nulls.hpp"
#include "inercia/resample/moment_scheme.hpp"

namespace inercia {
/// The fit, in the basis of all its canonical variates, where the pooled covariance is the identity.
struct DiscriminantFit {
  SortedRows residuals;  // From the means of their groups. Each is a unit of the design.
  Vector sizes;          // Of the groups.
  Matrix points;         // The centroid of each group, then the correlations of each variable.
  IndexVector blocks;    // One for each axis among which replicate axes are matched.
  bool loadings;         // Whether to follow the roots of the contributions, in place of the points.

  void check(Index axes) const {
    require(points.cols() == residuals.cols() && points.rows() > sizes.size(),
            "need a point for each group and variable");
    require(0 < axes && axes <= blocks.size() && blocks.size() <= points.cols(), "too many axes, or none");
  }
};

/// An analysis for `Bootstrap`. A replicate whose covariance is singular has no points.
class DiscriminantReplicates {
 public:
  /// `fit` must outlive the analysis.
  DiscriminantReplicates(const DiscriminantFit& fit, Index axes)
      : fit_(&fit),
        groups_(fit.sizes.size()),
        cols_(fit.points.cols()),
        matched_(fit.blocks.size()),
        masses_(fit.sizes / fit.sizes.sum()),
        means_(groups_, cols_),
        covariance_(cols_, cols_),
        factors_(cols_, cols_),
        vectors_(matched_, cols_),
        places_(matched_, fit.points.rows()),
        mixed_(fit.points.rows() - groups_, cols_),
        agreement_(matched_, matched_),
        deviations_(axes, fit.points.rows()),
        eigen_(cols_, matched_),
        matcher_(fit.blocks),
        values_(1 + axes),
        roots_(cols_),
        totals_(fit.points.rows()),
        weights_(fit.points.rows()) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] const std::vector<Lanes>& totals() const { return totals_; }
  [[nodiscard]] const std::vector<Lanes>& weights() const { return weights_; }

  std::span<const Lanes> evaluate(const LaneMoments& moments, Pacer& pacer) {
    // A group draws one row fewer than it has, so its deviations have two degrees of freedom fewer.
    const double per_freedom = fit_->sizes.sum() / (fit_->sizes.sum() - 2 * groups_);
    pool(moments, per_freedom, pacer);
    whiten(pacer);
    LaneMatrix& between = eigen_.matrix();
    for (Index i = 0; i < cols_; ++i) {
      std::fill_n(between.row(i), i + 1, Lanes{});
      for (Index g = 0; g < groups_; ++g)
        add_multiple(between.row(i), masses_(g) * means_(g, i), means_.row(g), i + 1);
      pacer.spend(groups_ * i);
    }
    eigen_.decompose(pacer);
    values_[0] = eigen_.trace() * per_freedom;
    for (Index k = 1; k < size(); ++k) values_[k] = eigen_.eigenvalue(k - 1) * per_freedom;
    return values_;
  }

  const LaneMatrix& locate(const LaneMoments& /*moments*/, Lanes active, Pacer& pacer) {
    eigen_.eigenvectors(vectors_, pacer);
    multiply_rows(vectors_.all(), means_.all(), places_.all(), pacer);
    correlate(pacer);
    agree();
    const LaneMatrix& alignment = matcher_.match(agreement_, pacer);
    multiply_rows(alignment.all().top(deviations_.rows()), places_.all().transposed(), deviations_.all(),
                  pacer);
    std::ranges::fill(weights_, active * totals_[0]);
    for (Index k = 0; k < deviations_.rows(); ++k) {
      subtract_observed(k, 0, groups_);
      subtract_observed(k, groups_, deviations_.cols());
    }
    return deviations_;
  }

 private:
  /// The pooled covariance, and the means of the groups about their own mean.
  void pool(const LaneMoments& moments, double per_freedom, Pacer& pacer) {
    fit_->residuals.weighted_sums(moments.counts->row(0), means_, pacer);
    for (Index g = 0; g < groups_; ++g) {
      const double share = 1 / (fit_->sizes(g) - 1);
      for (Index j = 0; j < cols_; ++j) means_(g, j) = means_(g, j) * share - moments.means(0, j);
    }
    for (Index i = 0; i < cols_; ++i) {
      Lanes* row = factors_.row(i);
      std::copy_n(moments.covariances.row(i), i + 1, row);
      for (Index g = 0; g < groups_; ++g) add_multiple(row, -masses_(g) * means_(g, i), means_.row(g), i + 1);
      for (Index j = 0; j <= i; ++j) covariance_(i, j) = covariance_(j, i) = row[j] *= per_freedom;
      pacer.spend(groups_ * i);
    }
    for (Index g = 0; g < groups_; ++g) {
      for (Index j = 0; j < cols_; ++j) means_(g, j) += fit_->points(g, j);
    }
  }

  /// With the covariance L D L', each mean m becomes D^(-1/2) L^(-1) m.
  void whiten(Pacer& pacer) {
    factor_positive(factors_);
    pacer.spend(cols_ * cols_ * cols_);
    Lanes regular = broadcast(1);
    for (Index j = 0; j < cols_; ++j) {
      roots_[j] = select(factors_(j, j) < 1e8, sqrt(factors_(j, j)), Lanes{});
      regular = select(roots_[j] > 0, regular, Lanes{});
    }
    std::ranges::fill(totals_, regular);
    for (Index g = 0; g < groups_; ++g) {
      Lanes* mean = means_.row(g);
      for (Index j = 1; j < cols_; ++j) mean[j] -= dot(factors_.row(j), mean, j);
      for (Index j = 0; j < cols_; ++j) mean[j] *= roots_[j];
    }
  }

  /// Turns each eigenvector into the covariances of its variate with the basis, and places the variables.
  void correlate(Pacer& pacer) {
    for (Index k = 0; k < matched_; ++k) {
      Lanes* vector = vectors_.row(k);
      for (Index j = 0; j < cols_; ++j) vector[j] *= inverse_or_zero(roots_[j]);
      for (Index j = cols_ - 1; j > 0; --j) vector[j] += dot(factors_.row(j), vector, j);
    }
    const Window<const double> variables{&fit_->points(groups_, 0), mixed_.rows(), cols_, cols_, 1};
    const Window<Lanes> placed{places_.row(0) + groups_, matched_, mixed_.rows(), places_.cols(), 1};
    multiply_rows(vectors_.all(), variables, placed, pacer);
    multiply_rows(variables, covariance_.all(), mixed_.all(), pacer);
    for (Index v = 0; v < mixed_.rows(); ++v) {
      Lanes variance{};
      for (Index j = 0; j < cols_; ++j) variance += mixed_(v, j) * variables(v, j);
      const Lanes scale = sqrt(inverse_or_zero(variance));
      for (Index k = 0; k < matched_; ++k) placed(k, v) *= scale;
    }
  }

  /// The mean of the correlations of two variates between the groups and within them.
  void agree() {
    for (Index a = 0; a < matched_; ++a) {
      const auto observed = fit_->points.col(a).head(groups_);
      const double inertia = masses_.dot(observed.cwiseAbs2());
      const Lanes scale = sqrt(inverse_or_zero(covariance_(a, a)));
      for (Index b = 0; b < matched_; ++b) {
        Lanes between{};
        for (Index g = 0; g < groups_; ++g) between += masses_(g) * observed(g) * places_(b, g);
        between *= sqrt(inverse_or_zero(inertia * eigen_.eigenvalue(b)));
        agreement_(a, b) = (between + vectors_(b, a) * scale) / 2;
      }
    }
  }

  void subtract_observed(Index axis, Index begin, Index end) {
    const auto mass = [&](Index i) { return i < groups_ ? masses_(i) : 1; };
    Lanes* places = deviations_.row(axis);
    if (!fit_->loadings) {
      for (Index i = begin; i < end; ++i) places[i] = (places[i] - fit_->points(i, axis)) * weights_[i];
      return;
    }
    Lanes squares{};
    double observed = 0;
    for (Index i = begin; i < end; ++i) {
      squares += mass(i) * places[i] * places[i];
      observed += mass(i) * fit_->points(i, axis) * fit_->points(i, axis);
    }
    for (Index i = begin; i < end; ++i) {
      places[i] = weights_[i] * (places[i] * sqrt(mass(i) * inverse_or_zero(squares)) -
                                 fit_->points(i, axis) * std::sqrt(mass(i) / observed));
    }
  }

  const DiscriminantFit* fit_;
  Index groups_, cols_, matched_;
  Vector masses_;
  LaneMatrix means_, covariance_, factors_, vectors_, places_, mixed_, agreement_, deviations_;
  LaneEigen eigen_;
  AxisMatcher matcher_;
  std::vector<Lanes> values_, roots_, totals_, weights_;
};
}  // namespace inercia
