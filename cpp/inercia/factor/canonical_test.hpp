// The permutation test of canonical correspondence analysis. The predictors
// move between the sites, whose weights, conditions and responses stay. So a replicate weights the
// predictors again, takes the conditions out of them again, and regresses the fixed responses on them.
#pragma once
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "inercia/linalg/lane_svd.hpp"
#include "inercia/random/shuffle.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
/// Draws predictors by sites: those of a random order of the sites, times the fixed roots of the weights.
class PermutedPredictors {
 public:
  /// `predictors` has a row for each predictor. Both arguments must outlive the scheme.
  PermutedPredictors(const Matrix& predictors, const Vector& roots, Count cost)
      : predictors_(&predictors),
        roots_(&roots),
        cost_(cost),
        orders_(kLanes * roots.size()),
        drawn_(predictors.rows(), roots.size()) {}

  [[nodiscard]] Count cost() const { return cost_; }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const Index sites = roots_->size();
    for (Index lane = 0; lane < kLanes; ++lane) {
      const std::span order(orders_.data() + lane * sites, sites);
      std::iota(order.begin(), order.end(), 0);
      Stream stream = batch.stream(lane);
      shuffle(order, stream, pacer);
    }
    gather(std::make_index_sequence<kLanes>());
    return drawn_;
  }

 private:
  template <std::size_t... kLane>
  void gather(std::index_sequence<kLane...> /*lanes*/) {
    const Index sites = roots_->size();
    const Index count = drawn_.rows();
    const double* roots = roots_->data();
    for (Index i = 0; i < sites; ++i) {
      const std::array<const double*, kLanes> from{predictors_->data() + orders_[kLane * sites + i]...};
      for (Index k = 0; k < count; ++k) drawn_(k, i) = Lanes{from[kLane][k * sites]...} * roots[i];
    }
  }

  const Matrix* predictors_;
  const Vector* roots_;
  Count cost_;
  std::vector<std::int32_t> orders_;
  LaneMatrix drawn_;
};

/// The inertia that the predictors explain over what they leave; then, if asked, their first axis's over it.
class ExplainedRatio {
 public:
  /// `fixed` has a column for each site. Its first `conditions` rows are orthonormal. The others are the
  /// responses, orthogonal to those and turned so that response j starts with j zeros. It must outlive this.
  ExplainedRatio(const Matrix& fixed, Index conditions, Index predictors, bool first_axis)
      : fixed_(&fixed),
        conditions_(conditions),
        total_(fixed.bottomRows(fixed.rows() - conditions).squaredNorm()),
        along_(predictors, conditions),
        factor_(predictors, predictors),
        fitted_(predictors, fixed.rows() - conditions),
        svd_(predictors, first_axis ? 1 : 0),
        values_(first_axis ? 2 : 1) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  std::span<const Lanes> evaluate(const LaneMatrix& predictors, Pacer& pacer) {
    multiply(predictors, 0, false, along_, pacer);
    multiply(predictors, conditions_, true, fitted_, pacer);
    multiply_rows(predictors.all(), predictors.all(), factor_.all(), pacer, Part::kLower);
    for (Index k = 0; k < predictors.rows(); ++k) whiten(k);
    svd_.decompose(fitted_, pacer);
    const Lanes inverse = inverse_or_zero(max(total_ - svd_.total(), broadcast(1e-6 * total_)));
    values_[0] = svd_.total() * inverse;
    if (size() > 1) values_[1] = svd_.eigenvalue(0) * inverse;
    return values_;
  }

 private:
  static constexpr Index kTallest = 6;  // Twelve sums and three operands fit in sixteen registers.

  /// One row of Cholesky's factor of the predictors' products, given the conditions, and of the solution.
  /// The diagonal holds inverses, and 0 for a predictor that the others explain.
  void whiten(Index k) {
    Lanes* row = factor_.row(k);
    const Lanes before = row[k];
    for (Index b = 0; b <= k; ++b) {
      row[b] -= dot(along_.row(k), along_.row(b), conditions_) + dot(row, factor_.row(b), b);
      if (b == k) break;
      row[b] *= factor_(b, b);
      add_multiple(fitted_.row(k), -row[b], fitted_.row(b), fitted_.cols());
    }
    row[k] = select(row[k] > 1e-10 * before, inverse_or_zero(sqrt(row[k])), Lanes{});
    for (Index j = 0; j < fitted_.cols(); ++j) fitted_(k, j) *= row[k];
  }

  /// The predictors times the fixed rows from `first` on. Nearly all the time goes here, so the tiles are as
  /// tall as the predictors are many, and skip the zeros of a `triangle`.
  void multiply(const LaneMatrix& predictors, Index first, bool triangle, LaneMatrix& out,
                Pacer& pacer) const {
    static constexpr std::array kTiles{&tile<1>, &tile<2>, &tile<3>, &tile<4>, &tile<5>, &tile<kTallest>};
    for (Index k = 0; k < out.rows(); k += kTallest) {
      const auto product = kTiles[std::min(kTallest, out.rows() - k) - 1];
      for (Index j = 0; j < out.cols(); j += 2) {
        product(predictors, k, &(*fixed_)(first + j, 0), triangle ? j : 0, out, j);
        pacer.spend(predictors.cols() * kTallest);
      }
    }
  }

  template <Index kHeight>
  static void tile(const LaneMatrix& predictors, Index top, const double* fixed, Index begin, LaneMatrix& out,
                   Index j) {
    const Index sites = predictors.cols();
    const Index step = j + 1 < out.cols() ? 1 : 0;  // At the edge, the last row serves twice.
    const Lanes* from = predictors.row(top);
    std::array<Lanes, kHeight> first{};
    std::array<Lanes, kHeight> second{};
    for (Index i = begin; i < sites; ++i) {
      const Lanes a = broadcast(fixed[i]);
      const Lanes b = broadcast(fixed[step * sites + i]);
      for (Index k = 0; k < kHeight; ++k) {
        const Lanes predictor = in_register(from[k * sites + i]);
        first[k] = multiply_add(predictor, a, first[k]);
        second[k] = multiply_add(predictor, b, second[k]);
      }
    }
    for (Index k = 0; k < kHeight; ++k) {
      out(top + k, j) = first[k];
      out(top + k, j + step) = second[k];
    }
  }

  const Matrix* fixed_;
  Index conditions_;
  double total_;
  LaneMatrix along_, factor_, fitted_;
  LaneSvd svd_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
