// What tells PLS from PCR: the direction, among the predictors, of the next component.
//   directions.start(predictors, weights, pacer)
//   directions.next(k, predictors, weights, residuals, out, pacer)
#pragma once
#include "inercia/linalg/lane_eigen.hpp"
#include "inercia/models/weighted_predictors.hpp"

namespace inercia::components {
/// PLS: the direction of the largest covariance with what is left of the responses, to which NIPALS
/// converges. It is 0 once that covariance is rounding.
template <class Value>
class CovarianceDirections {
 public:
  CovarianceDirections(const RegressionRows& data, Index /*components*/)
      : crossed_(data.responses(), data.predictors), mix_(1, data.responses()), eigen_(data.responses(), 1) {}

  void start(Predictors<Value>& /*x*/, const Value* /*weights*/, Pacer& /*pacer*/) {}

  void next(Index k, Predictors<Value>& x, const Value* weights, const Values<Value>& residuals, Value* out,
            Pacer& pacer) {
    Value left{};
    for (Index r = 0; r < residuals.rows(); ++r) {
      left += weighted_dot(weights, residuals.row(r), residuals.row(r), x.rows());
    }
    if (k == 0) initial_ = left;
    const Value unit = choose(left > kRounding * initial_, 1 / sqrt(left), Value{});
    for (Index r = 0; r < residuals.rows(); ++r) {
      const Value* residual = residuals.row(r);
      x.multiply_transposed(crossed_.row(r), pacer, [&](Index i) { return weights[i] * unit * residual[i]; });
    }
    mix_(0, 0) = broadcast(1);
    if (residuals.rows() > 1) {
      for (Index r = 0; r < residuals.rows(); ++r) {
        for (Index s = 0; s <= r; ++s)
          eigen_.matrix()(r, s) = in_lanes(dot(crossed_.row(r), crossed_.row(s), x.cols()));
        pacer.spend(r * x.cols());
      }
      eigen_.decompose(pacer);
      eigen_.eigenvectors(mix_, pacer);
    }
    std::fill_n(out, x.cols(), Value{});
    for (Index r = 0; r < residuals.rows(); ++r) {
      Value share{};
      assign(share, mix_(0, r));
      add_multiple(out, share, crossed_.row(r), x.cols());
    }
    const auto real = dot(out, out, x.cols()) > 1e-30;
    for (Index j = 0; j < x.cols(); ++j) out[j] = choose(real, out[j], Value{});
  }

 private:
  Values<Value> crossed_;
  LaneMatrix mix_;
  LaneEigen eigen_;
  Value initial_{};
};

/// PCR: the principal axes, from the products of the predictors or of the rows, whichever are fewer.
class PrincipalDirections {
 public:
  PrincipalDirections(const RegressionRows& data, Index components)
      : wide_(data.cells.rows() < data.predictors),
        order_(std::min(data.cells.rows(), data.predictors)),
        roots_(1, data.cells.rows()),
        block_(order_, kDepth),
        part_(order_, order_),
        vectors_(components, order_),
        eigen_(order_, components) {}

  void start(Predictors<Lanes>& x, const Lanes* weights, Pacer& pacer) {
    for (Index i = 0; i < x.rows(); ++i) roots_(0, i) = sqrt(weights[i]);
    std::fill_n(eigen_.matrix().row(0), order_ * order_, Lanes{});
    const Index length = std::max(x.rows(), x.cols());
    for (Index first = 0; first < length; first += kDepth) {
      Window<Lanes> block = block_.all();
      block.cols = std::min(kDepth, length - first);
      for (Index a = 0; a < order_; ++a) {
        for (Index b = 0; b < block.cols; ++b) {
          const auto [i, j] = wide_ ? std::pair(a, first + b) : std::pair(first + b, a);
          block(a, b) = x.centred(i, j) * x.scales()[j] * roots_(0, i);
        }
      }
      multiply_rows(block, block, part_.all(), pacer, Part::kLower);
      for (Index a = 0; a < order_; ++a)
        add_multiple(eigen_.matrix().row(a), broadcast(1), part_.row(a), a + 1);
    }
    eigen_.decompose(pacer);
    eigen_.eigenvectors(vectors_, pacer);
  }

  void next(Index k, Predictors<Lanes>& x, const Lanes* /*weights*/, const Values<Lanes>& /*residuals*/,
            Lanes* out, Pacer& pacer) {
    if (wide_) {
      x.multiply_transposed(out, pacer, [&](Index i) { return roots_(0, i) * vectors_(k, i); });
    } else {
      std::copy_n(vectors_.row(k), order_, out);
    }
  }

 private:
  static constexpr Index kDepth = 63;  // Odd, so that rows do not compete for the same lines of the cache.

  bool wide_;
  Index order_;
  LaneMatrix roots_, block_, part_, vectors_;
  LaneEigen eigen_;
};

/// Directions that the caller found, one in each row.
struct GivenDirections {
  const Matrix* given;

  void start(Predictors<double>& /*x*/, const double* /*weights*/, Pacer& /*pacer*/) {}

  void next(Index k, Predictors<double>& x, const double* /*weights*/, const Values<double>& /*residuals*/,
            double* out, Pacer& /*pacer*/) const {
    for (Index j = 0; j < x.cols(); ++j) out[j] = (*given)(k, j);
  }
};
}  // namespace inercia::components
