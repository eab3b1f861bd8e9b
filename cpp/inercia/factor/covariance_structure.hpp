// Fits a path model to one sample covariance matrix in each lane, by maximum likelihood.
//
// With W the inverse of the implied matrix, the discrepancy is -log|W| + tr(sample W) - log|sample| - p, and
// its slope in the implied matrix is G = W (implied - sample) W. A cell moves the implied matrix by
// u v' + v u', where u and v are columns of E or C. So once W and G are bordered with their products with the
// factors' columns, each derivative is a few look-ups.
#pragma once
#include "inercia/factor/path_model.hpp"
#include "inercia/linalg/lane_newton.hpp"

namespace inercia {
class CovarianceStructure {
 public:
  /// `layout` must outlive the structure. Its units should make every variance of the order of 1.
  explicit CovarianceStructure(const ModelLayout& layout)
      : model_(layout),
        size_(layout.observed),
        count_(layout.factors),
        parameters_(layout.parameters),
        newton_(Vector::Constant(parameters_, -kInfinity)),
        factors_(size_, size_),
        difference_(size_, size_),
        product_(size_, size_),
        columns_(2 * count_, size_),
        weights_(size_ + 2 * count_, size_ + 2 * count_),
        slopes_(weights_),
        mixed_(weights_) {
    for (const ModelCell& cell : layout.cells) {
      if (!cell.is_free()) continue;
      moves_.push_back({cell.is_loading, cell.row, cell.column + (cell.is_loading ? count_ : 0),
                        cell.parameter, cell.row == cell.column ? cell.value / 2 : cell.value});
    }
    std::ranges::partition(moves_, [](const Move& move) { return !move.is_loading; });
  }

  /// Improves `parameters` in place, and leaves the model set to them. Returns the lanes that converged.
  LaneMask fit(const LaneMatrix& sample, Lanes* parameters, const Vector& anchor, Index iterations,
               Pacer& pacer) {
    sample_ = &sample;
    const LaneMask defined = factor_copy(sample, 0, factors_, pacer);
    log_determinant_ = log_determinant(factors_);
    const LaneMask converged = newton_.minimise(*this, parameters, defined, iterations, pacer);
    discrepancy_ = select(defined, newton_.value(), broadcast(kInfinity));
    model_.orient(parameters, anchor);
    model_.set(parameters, pacer);
    return converged;
  }

  [[nodiscard]] Lanes discrepancy() const { return discrepancy_; }
  [[nodiscard]] Lanes visited() const { return newton_.visited(); }
  [[nodiscard]] PathModel& model() { return model_; }

  Lanes evaluate(const Lanes* parameters, Lanes* gradient, Pacer& pacer) {
    const LaneMask defined = weigh(parameters, pacer);
    Lanes value = log_determinant(factors_) - log_determinant_;
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j < size_; ++j) difference_(i, j) = model_.covariances()(i, j) - (*sample_)(i, j);
      value -= dot(difference_.row(i), weights_.row(i), size_);
    }
    multiply_rows(corner(weights_), difference_.all(), product_.all(), pacer);
    multiply_rows(product_.all(), corner(weights_), corner(slopes_), pacer, Part::kLower);
    border(slopes_, pacer);
    std::fill_n(gradient, parameters_, Lanes{});
    for (const Move& move : moves_) gradient[move.parameter] += 2 * move.rate * slopes_(move.u, move.v);
    return select(defined, value, broadcast(kInfinity));
  }

  [[nodiscard]] Lanes noise() const {
    Lanes trace{};
    for (Index i = 0; i < size_; ++i) trace += weights_(i, i);
    return 1e-14 * trace;
  }

  /// Fisher's scoring is steadier far from the minimum, and Newton's method much quicker near it.
  void curvature(LaneMatrix& hessian, Index iteration, Pacer& pacer) {
    constexpr Index kScoringIterations = 2;
    const bool exact = iteration >= kScoringIterations;
    for (Index i = 0; exact && i < mixed_.rows() * mixed_.cols(); ++i) {
      mixed_.row(0)[i] = weights_.row(0)[i] - 2 * slopes_.row(0)[i];
    }
    const LaneMatrix& w = weights_;
    const LaneMatrix& m = exact ? mixed_ : weights_;
    std::fill_n(hessian.row(0), parameters_ * parameters_, Lanes{});
    for (const Move& a : moves_) {
      for (const Move* b = moves_.data(); b <= &a; ++b) {
        Lanes term = m(a.v, b->u) * w(a.u, b->v) + m(a.v, b->v) * w(a.u, b->u) + m(a.u, b->u) * w(a.v, b->v) +
                     m(a.u, b->v) * w(a.v, b->u);
        if (exact && a.is_loading) term += 2 * bending(a, *b);
        const double times = b != &a && b->parameter == a.parameter ? 2 : 1;
        hessian(std::max(a.parameter, b->parameter), std::min(a.parameter, b->parameter)) +=
            times * a.rate * b->rate * term;
      }
      pacer.spend(8 * std::ssize(moves_));
    }
  }

  /// Sets the model and W, which is all that scoring needs. Returns the lanes where W exists.
  LaneMask weigh(const Lanes* parameters, Pacer& pacer) {
    model_.set(parameters, pacer);
    const LaneMask defined = factor_copy(model_.covariances(), 0, factors_, pacer);
    invert_factored(factors_, weights_, pacer);
    for (Index f = 0; f < count_; ++f) {
      for (Index i = 0; i < size_; ++i) columns_(f, i) = model_.effects()(i, size_ + f);
      std::copy_n(model_.covariances().row(size_ + f), size_, columns_.row(count_ + f));
    }
    border(weights_, pacer);
    return defined;
  }

 private:
  /// How a free cell moves the implied matrix. Column j of E is numbered j, and that of C is j + `count_`.
  struct Move {
    bool is_loading;
    Index u, v, parameter;
    double rate;
  };

  [[nodiscard]] Window<Lanes> corner(LaneMatrix& bordered) const {
    return {bordered.row(0), size_, size_, bordered.cols(), 1};
  }

  /// Completes a bordered matrix from the lower triangle of its corner.
  void border(LaneMatrix& matrix, Pacer& pacer) const {
    const auto mirror = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (Index j = 0; j < i; ++j) matrix(j, i) = matrix(i, j);
      }
    };
    const Index extra = columns_.rows();
    const Window<Lanes> edge{matrix.row(size_), extra, size_, matrix.cols(), 1};
    mirror(0, size_);
    multiply_rows(columns_.all(), corner(matrix), edge, pacer);
    multiply_rows(columns_.all(), edge, {matrix.row(size_) + size_, extra, extra, matrix.cols(), 1}, pacer,
                  Part::kLower);
    mirror(size_, size_ + extra);
  }

  /// The change in u' G v for the loading `a`, as `b` moves u and v while G stays.
  [[nodiscard]] Lanes bending(const Move& a, const Move& b) const {
    const LaneMatrix& effects = model_.effects();
    const Index factor = a.v - count_;
    const Lanes shared = effects(factor, b.u) * slopes_(a.u, b.v);
    if (!b.is_loading) return shared + effects(factor, b.v) * slopes_(a.u, b.u);
    const Index other = b.v - count_;
    return shared + effects(other, a.u) * slopes_(a.v, b.u) +
           model_.covariances()(factor, other) * slopes_(a.u, b.u);
  }

  PathModel model_;
  Index size_, count_, parameters_;
  LaneNewton newton_;
  std::vector<Move> moves_;  // Loadings last.
  const LaneMatrix* sample_ = nullptr;
  LaneMatrix factors_, difference_, product_, columns_;
  LaneMatrix weights_, slopes_, mixed_;  // W, G and W - 2 G, bordered.
  Lanes log_determinant_{}, discrepancy_{};
};
}  // namespace inercia
