// Exploratory factor analysis of one correlation matrix R in each lane.
//
// Given the uniquenesses U, the best loadings come from the leading eigenpairs (r, v) of a reduced matrix:
// R - U for principal axes, and U^-1/2 R U^-1/2 - I for maximum likelihood. What they leave of it is the
// residual E, and the gradient in U (in log U, for the likelihood) is -diag(E). So Newton's method runs on
// the uniquenesses alone. Iterated principal axes end where diag(E) = 0, which is the same point.
#pragma once
#include <cstdint>

#include "inercia/linalg/lane_eigen.hpp"
#include "inercia/linalg/lane_newton.hpp"

namespace inercia {
enum class Extraction : std::uint8_t { kComponents, kAxes, kLikelihood };

class CommonFactors {
 public:
  /// No uniqueness goes below its floor.
  CommonFactors(Extraction extraction, Index factors, const Vector& floors)
      : extraction_(extraction),
        size_(floors.size()),
        newton_(is_likelihood() ? Vector(floors.array().log()) : floors),
        eigen_(size_, factors),
        correlations_(size_, size_),
        residual_(size_, size_),
        factors_(size_, size_),
        resolvent_(size_, size_),
        vectors_(factors, size_),
        loadings_(factors, size_),
        unknowns_(size_),
        scales_(size_),
        roots_(factors) {}

  /// Fits the correlations of `covariances`, from the uniquenesses `start`. Returns the lanes that converged.
  LaneMask fit(const LaneMatrix& covariances, const Lanes* start, Index iterations, Pacer& pacer) {
    LaneMask usable = correlate(covariances);
    if (is_likelihood()) {
      usable &= factor_copy(correlations_, 0, factors_, pacer);
      log_determinant_ = log_determinant(factors_);
    }
    if (extraction_ == Extraction::kComponents) {
      reduce(unknowns_.data(), pacer);
      remove_factors(Lanes{}, pacer);
    } else {
      for (Index i = 0; i < size_; ++i) unknowns_[i] = is_likelihood() ? logarithm(start[i]) : start[i];
      const LaneMask defined = usable;
      usable = newton_.minimise(*this, unknowns_.data(), defined, iterations, pacer);
      discrepancy_ = select(defined, newton_.value(), broadcast(kInfinity));
    }
    for (Index n = 0; n < vectors_.rows(); ++n) {
      const Lanes length = sqrt(roots_[n]);
      for (Index i = 0; i < size_; ++i) loadings_(n, i) = length * vectors_(n, i) / scales_[i];
    }
    return usable;
  }

  [[nodiscard]] Lanes discrepancy() const { return discrepancy_; }
  [[nodiscard]] Lanes visited() const { return newton_.visited(); }
  /// A row for each factor.
  [[nodiscard]] const LaneMatrix& loadings() const { return loadings_; }

  [[nodiscard]] Lanes uniqueness(Index i) const {
    if (extraction_ == Extraction::kComponents) return max(residual_(i, i), Lanes{});
    return is_likelihood() ? 1 / (scales_[i] * scales_[i]) : unknowns_[i];
  }

  /// The lanes with a Heywood case.
  [[nodiscard]] LaneMask improper() const {
    LaneMask found{};
    if (extraction_ == Extraction::kComponents) return found;
    for (Index i = 0; i < size_; ++i) found |= newton_.at_bound(unknowns_.data(), i);
    return found;
  }

  /// The lanes in which every factor has some variance.
  [[nodiscard]] LaneMask complete() const { return roots_.empty() ? ~LaneMask{} : roots_.back() > 1e-10; }

  Lanes evaluate(const Lanes* x, Lanes* gradient, Pacer& pacer) {
    remove_factors(reduce(x, pacer), pacer);
    Lanes value{};
    for (Index i = 0; i < size_; ++i) {
      const Lanes own = residual_(i, i);
      gradient[i] = -own;
      value += is_likelihood() ? own + x[i] : dot(residual_.row(i), residual_.row(i), i) + own * own / 2;
    }
    if (!is_likelihood()) return value;
    for (const Lanes root : roots_) value += logarithm(1 + root);
    return value - log_determinant_;
  }

  [[nodiscard]] Lanes noise() const { return 1e-13 * (eigen_.norm() + static_cast<double>(size_)); }

  /// With Q = I - V V' and * for the product cell by cell, the Hessian for principal axes is
  /// Q * Q - 2 sum v v' * T, where T = r (r I - E)^-1 - I. The likelihood adds diag(E), and weighs each term
  /// by 1 + r. For clear factors T is nearly E / r, which saves the inverses.
  void curvature(LaneMatrix& hessian, Index iteration, Pacer& pacer) {
    constexpr Index kCheapIterations = 6;
    for (Index i = 0; i < size_; ++i) {
      Lanes* row = hessian.row(i);
      std::fill_n(row, i, Lanes{});
      row[i] = broadcast(1);
      for (Index n = 0; n < vectors_.rows(); ++n) add_multiple(row, -vectors_(n, i), vectors_.row(n), i + 1);
      for (Index j = 0; j <= i; ++j) row[j] *= row[j];
      if (is_likelihood()) row[i] += residual_(i, i);
    }
    const bool exact = iteration >= kCheapIterations;
    for (Index n = 0; n < vectors_.rows(); ++n) {
      if (exact) resolve(roots_[n], pacer);
      const LaneMatrix& t = exact ? resolvent_ : residual_;
      Lanes weight = is_likelihood() ? 2 + 2 * roots_[n] : broadcast(2);
      if (!exact) weight *= inverse_or_zero(roots_[n]);
      const Lanes* v = vectors_.row(n);
      for (Index i = 0; i < size_; ++i) {
        const Lanes along = -weight * v[i];
        for (Index j = 0; j <= i; ++j) hessian(i, j) = multiply_add(along * v[j], t(i, j), hessian(i, j));
      }
      pacer.spend(size_ * size_);
    }
  }

 private:
  [[nodiscard]] bool is_likelihood() const { return extraction_ == Extraction::kLikelihood; }

  /// Returns the lanes in which every variable varies. Variances are of the order of 1.
  LaneMask correlate(const LaneMatrix& covariances) {
    LaneMask varying = ~LaneMask{};
    for (Index i = 0; i < size_; ++i) {
      const LaneMask varies = covariances(i, i) > 1e-12;
      varying &= varies;
      scales_[i] = select(varies, 1 / sqrt(covariances(i, i)), Lanes{});
      for (Index j = 0; j < i; ++j) correlations_(i, j) = covariances(i, j) * scales_[i] * scales_[j];
      correlations_(i, i) = broadcast(1);
    }
    return varying;
  }

  /// Writes the reduced matrix in `residual_`. Returns a shift that leaves it no negative eigenvalue.
  Lanes reduce(const Lanes* x, Pacer& pacer) {
    Lanes shift{};
    for (Index i = 0; i < size_; ++i) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        scales_[i][lane] = is_likelihood() ? std::exp(-x[i][lane] / 2) : 1;
      }
      for (Index j = 0; j <= i; ++j) residual_(i, j) = correlations_(i, j) * scales_[i] * scales_[j];
      const Lanes removed = is_likelihood() ? broadcast(1) : x[i];
      residual_(i, i) -= removed;
      shift = max(shift, removed);
    }
    pacer.spend(size_ * size_);
    return shift;
  }

  void remove_factors(Lanes shift, Pacer& pacer) {
    if (roots_.empty()) return;
    eigen_.decompose(residual_, shift, pacer);
    eigen_.eigenvectors(vectors_, pacer);
    for (Index n = 0; n < vectors_.rows(); ++n) {
      roots_[n] = max(eigen_.eigenvalue(n) - shift, Lanes{});
      Lanes* v = vectors_.row(n);
      for (Index i = 0; i < size_; ++i) {
        v[i] = select(roots_[n] > 0, v[i], Lanes{});
        add_multiple(residual_.row(i), -roots_[n] * v[i], v, i + 1);
      }
    }
  }

  /// Writes T for one root.
  void resolve(Lanes root, Pacer& pacer) {
    const Lanes scale = -inverse_or_zero(root);
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j <= i; ++j) factors_(i, j) = scale * residual_(i, j);
      factors_(i, i) += 1;
    }
    factor_positive(factors_);
    invert_factored(factors_, resolvent_, pacer);
    for (Index i = 0; i < size_; ++i) resolvent_(i, i) -= 1;
  }

  Extraction extraction_;
  Index size_;
  LaneNewton newton_;
  LaneEigen eigen_;
  LaneMatrix correlations_, residual_, factors_, resolvent_;  // Lower triangles.
  LaneMatrix vectors_, loadings_;
  std::vector<Lanes> unknowns_, scales_, roots_;
  Lanes log_determinant_{}, discrepancy_{};
};
}  // namespace inercia
