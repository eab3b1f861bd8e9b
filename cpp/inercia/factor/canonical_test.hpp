// The permutation test of canonical correspondence analysis. The predictors
// move between the sites, whose weights, conditions and responses stay. So a replicate weights the
// predictors again, takes the conditions out of them again, and regresses the fixed responses on them.
#pragma once
#include <algorithm>
#include <array>
#include <memory>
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
  /// `predictors` has a row for each predictor. `roots` must outlive the scheme.
  PermutedPredictors(const Matrix& predictors, const Vector& roots, Count cost)
      : by_site_(by_site(predictors)),
        roots_(&roots),
        cost_(cost),
        orders_(kLanes * roots.size()),
        drawn_(predictors.rows(), roots.size()) {}

  [[nodiscard]] Count cost() const { return cost_; }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    draw_orders(roots_->size(), batch.streams(), orders_.data(), pacer);
    for (Index first = 0; first < drawn_.rows(); first += kLanes) gather(first);
    return drawn_;
  }

 private:
  /// A site's predictors share a register, a row for each `kLanes` of them.
  static std::shared_ptr<const LaneMatrix> by_site(const Matrix& predictors) {
    auto packed = std::make_shared<LaneMatrix>((predictors.rows() + kLanes - 1) / kLanes, predictors.cols());
    for (Index k = 0; k < predictors.rows(); ++k) {
      for (Index i = 0; i < predictors.cols(); ++i) (*packed)(k / kLanes, i)[k % kLanes] = predictors(k, i);
    }
    return packed;
  }

  void gather(Index first) {
    const Index sites = roots_->size();
    const Index count = drawn_.rows() - first;
    const Lanes* from = by_site_->row(first / kLanes);
    const std::int32_t* orders = orders_.data();
    const double* roots = roots_->data();
    Lanes* to = drawn_.row(first);
    for (Index i = 0; i < sites; ++i) {
      std::array<Lanes, kLanes> square;
      for (Index lane = 0; lane < kLanes; ++lane) square[lane] = from[orders[i * kLanes + lane]];
      transpose(square);
      const double root = roots[i];
      for (Index k = 0; k < kLanes; ++k) {
        if (k < count) to[k * sites + i] = square[k] * root;
      }
    }
  }

  std::shared_ptr<const LaneMatrix> by_site_;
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
  /// tall as the predictors are many and as wide as the registers allow, and skip the zeros of a `triangle`.
  void multiply(const LaneMatrix& predictors, Index first, bool triangle, LaneMatrix& out,
                Pacer& pacer) const {
    static constexpr std::array kStrips{&strip<1>, &strip<2>, &strip<3>,
                                        &strip<4>, &strip<5>, &strip<kTallest>};
    for (Index k = 0; k < out.rows(); k += kTallest) {
      kStrips[std::min(kTallest, out.rows() - k) - 1](predictors, k, fixed_->data() + first * fixed_->cols(),
                                                      triangle, out, pacer);
    }
  }

  template <Index kHeight>
  static void strip(const LaneMatrix& predictors, Index top, const double* fixed, bool triangle,
                    LaneMatrix& out, Pacer& pacer) {
    constexpr Index kWidth = std::min<Index>((kRegisters - 2) / (kHeight + 1), 6);
    const Index sites = predictors.cols();
    for (Index j = 0, width = 0; j < out.cols(); j += width) {
      width = j + kWidth <= out.cols() ? kWidth : 1;
      const auto product = width == kWidth ? &tile<kHeight, kWidth> : &tile<kHeight, 1>;
      product(predictors.row(top), fixed + j * sites, triangle ? j : 0, sites, &out(top, j), out.cols());
      pacer.spend(sites * kHeight);
    }
  }

  template <Index kHeight, Index kWidth>
  [[gnu::noinline]] static void tile(const Lanes* predictors, const double* fixed, Index begin, Index sites,
                                     Lanes* out, Index stride) {
    std::array<std::array<Lanes, kWidth>, kHeight> sums{};
    for (Index i = begin; i < sites; ++i) {
      std::array<Lanes, kWidth> cells;
      for (Index j = 0; j < kWidth; ++j) cells[j] = broadcast(fixed[j * sites + i]);
      for (Index k = 0; k < kHeight; ++k) {
        const Lanes predictor = in_register(predictors[k * sites + i]);
        for (Index j = 0; j < kWidth; ++j) sums[k][j] = multiply_add(predictor, cells[j], sums[k][j]);
      }
    }
#pragma GCC unroll 6
    for (Index k = 0; k < kHeight; ++k) {
#pragma GCC unroll 6
      for (Index j = 0; j < kWidth; ++j) out[k * stride + j] = sums[k][j];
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
