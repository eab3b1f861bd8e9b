// Least squares in each bootstrap replicate. The rows that are resampled are z = (x - means) R^-1, where R is
// the fit's triangle, so their covariances are near the identity however ill-conditioned x is. If those are
// L D L', the replicate's own triangle is D^1/2 L' R, and its regressions follow as the fit's do.
#pragma once
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "inercia/linalg/lane_solve.hpp"
#include "inercia/resample/moment_scheme.hpp"

namespace inercia {
/// A regression of one column on the first few.
using Equation = std::pair<Index, Index>;  // (predictors, response)

/// A measure of `LaneMoments`: each equation's intercept and slopes, or NaN if its predictors are collinear.
class Regressions {
 public:
  /// `triangle` is upper, with R'R the covariances of x. Slopes can be `standardized` in each replicate.
  Regressions(Matrix triangle, Vector means, std::vector<Equation> equations, bool standardized)
      : triangle_(std::move(triangle)),
        means_(std::move(means)),
        equations_(std::move(equations)),
        standardized_(standardized),
        factors_(means_.size(), means_.size()),
        columns_(means_.size(), means_.size()),
        centres_(means_.size()),
        spreads_(means_.size()) {
    for (const auto& [predictors, response] : equations_) values_.resize(values_.size() + predictors + 1);
  }

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  std::span<const Lanes> evaluate(const LaneMoments& moments, Pacer& pacer) {
    decompose(moments, pacer);
    Lanes* out = values_.data();
    for (const auto& [predictors, response] : equations_) {
      solve(predictors, response, out);
      out += predictors + 1;
    }
    return values_;
  }

 private:
  static constexpr double kLeastVariance = 1e-11;  // Of a whitened column, given the earlier ones.

  void decompose(const LaneMoments& moments, Pacer& pacer) {
    const Index size = means_.size();
    std::copy_n(moments.covariances.row(0), size * size, factors_.row(0));
    factor_positive(factors_);
    for (Index j = 0; j < size; ++j) {
      Lanes* column = columns_.row(j);
      centres_[j] = broadcast(means_(j));
      for (Index i = 0; i <= j; ++i) {
        column[i] = broadcast(triangle_(i, j));
        centres_[j] += moments.means(0, i) * column[i];
        add_multiple(column, column[i], factors_.row(i), i);
      }
      pacer.spend(size * size);
      if (!standardized_) continue;
      Lanes variance{};
      for (Index i = 0; i <= j; ++i) variance += column[i] * column[i] * inverse_or_zero(factors_(i, i));
      spreads_[j] = sqrt(variance);
    }
  }

  void solve(Index predictors, Index response, Lanes* out) const {
    Lanes* slopes = out + 1;
    std::copy_n(columns_.row(response), predictors, slopes);
    LaneMask sound = ~LaneMask{};
    for (Index j = predictors - 1; j >= 0; --j) {
      slopes[j] /= columns_(j, j);
      add_multiple(slopes, -slopes[j], columns_.row(j), j);
      sound &= (factors_(j, j) > 0) & (factors_(j, j) < 1 / kLeastVariance);
    }
    out[0] = centres_[response] - dot(centres_.data(), slopes, predictors);
    for (Index j = 0; j < predictors && standardized_; ++j) slopes[j] *= spreads_[j] / spreads_[response];
    for (Index j = 0; j <= predictors; ++j) {
      out[j] = select(sound, out[j], broadcast(std::numeric_limits<double>::quiet_NaN()));
    }
  }

  Matrix triangle_;
  Vector means_;
  std::vector<Equation> equations_;
  bool standardized_;
  LaneMatrix factors_, columns_;  // Row j of `columns_` is column j of L' R.
  std::vector<Lanes> centres_, spreads_, values_;
};
}  // namespace inercia
