// Regularised iterative imputation of missing answers (Josse, Chavent, Liquet and Husson 2012).
//
// The model is the share p of each slot and loadings W: the leading eigenvectors of C, each scaled by
// sqrt(1 - noise / eigenvalue). With x = (z - p) / sqrt(Q p), an individual's missing entries settle at W_m
// y, where (I - W_m' W_m) y = W_o' x_o. Solving that directly reaches the same fixed point as filling in
// repeatedly, and needs no memory for the individuals.
#pragma once
#include <algorithm>
#include <utility>
#include <vector>

#include "inercia/linalg/lane_eigen.hpp"
#include "inercia/linalg/lane_solve.hpp"
#include "inercia/survey/association.hpp"

namespace inercia {
/// Fills in answers from a model: its row 0 holds p, and its other rows W'.
class Completion {
 public:
  Completion(const Questions& questions, Index axes)
      : questions_(&questions),
        vertices_(questions.slots(), axes),
        slopes_(questions.slots(), axes),
        overlaps_(questions.count(), axes * axes),
        system_(axes, axes),
        scores_(axes) {}

  /// `model` must stay as it is while individuals are completed.
  void prepare(const LaneMatrix& model) {
    shares_ = model.row(0);
    const Index axes = system_.rows();
    std::fill_n(overlaps_.row(0), overlaps_.rows() * overlaps_.cols(), Lanes{});
    for (Index a = 0; a < model.cols(); ++a) {
      const Lanes spread = sqrt(shares_[a] * static_cast<double>(questions_->count()));
      for (Index k = 0; k < axes; ++k) {
        vertices_(a, k) = model(1 + k, a) * inverse_or_zero(spread);
        slopes_(a, k) = model(1 + k, a) * spread;
        for (Index l = 0; l <= k; ++l)
          overlaps_(questions_->of_slot[a], k * axes + l) += model(1 + k, a) * model(1 + l, a);
      }
    }
  }

  /// Writes the individual's indicators in column `column` of `out`, with fractions for missing answers.
  void complete(const Codes& codes, Index individual, LaneMatrix& out, Index column) {
    const Index axes = system_.rows();
    const auto is_missing = [&](Index q) {
      return std::cmp_greater_equal(codes(q, individual), questions_->answered(q));
    };
    std::ranges::fill(scores_, Lanes{});
    for (Index i = 0; i < axes * axes; ++i) system_.row(0)[i] = broadcast(i % (axes + 1) == 0 ? 1 : 0);
    for (Index q = 0; q < codes.rows(); ++q) {
      if (is_missing(q)) {
        add_multiple(system_.row(0), broadcast(-1), overlaps_.row(q), axes * axes);
      } else {
        add_multiple(scores_.data(), broadcast(1),
                     vertices_.row(questions_->starts(q) + codes(q, individual)), axes);
      }
    }
    factor_positive(system_);
    solve_factored(system_, scores_.data());
    for (Index a = 0; a < out.rows(); ++a) {
      const Index q = questions_->of_slot[a];
      out(a, column) = is_missing(q) ? shares_[a] + dot(slopes_.row(a), scores_.data(), axes)
                                     : broadcast(a == questions_->starts(q) + codes(q, individual) ? 1 : 0);
    }
  }

 private:
  const Questions* questions_;
  const Lanes* shares_ = nullptr;
  LaneMatrix vertices_, slopes_, overlaps_, system_;
  std::vector<Lanes> scores_;
};

inline void broadcast_into(LaneMatrix& lanes, const Matrix& shared) {
  for (Index i = 0; i < shared.size(); ++i) lanes.row(0)[i] = broadcast(shared(i));
}

class Imputation {
 public:
  /// `codes` holds the individuals with a missing answer. All three arguments must outlive this.
  Imputation(const Questions& questions, const Codes& codes, const Matrix& start)
      : questions_(&questions),
        codes_(&codes),
        start_(&start),
        completion_(questions, start.rows() - 1),
        association_(questions, IndexVector::LinSpaced(questions.slots(), 0, questions.slots() - 1), false),
        eigen_(questions.slots(), start.rows() - 1),
        model_(start.rows(), start.cols()),
        vectors_(start.rows() - 1, start.cols()),
        filled_(start.cols(), kChunk),
        weighted_(start.cols(), kChunk),
        burt_(start.cols(), start.cols()),
        work_(start.cols(), start.cols()),
        previous_(start.cols(), start.cols()) {}

  /// `complete` is the Burt table of the other individuals. Returns the lanes that had not converged.
  LaneMask fit(const LaneMatrix& complete, const Lanes* weights, double tolerance, int iterations,
               Pacer& pacer) {
    broadcast_into(model_, *start_);
    LaneMask open = ~LaneMask{};
    for (int iteration = 0;; ++iteration) {
      fill_burt(complete, weights, pacer);
      association_.compute(std::as_const(burt_).all(), work_.all(), pacer);
      Lanes change = broadcast(iteration == 0 ? 1 : 0);
      for (Index i = 0; i < work_.rows() * work_.cols(); ++i) {
        change = max(change, abs(work_.row(0)[i] - std::exchange(previous_.row(0)[i], work_.row(0)[i])));
      }
      open &= change > tolerance;
      if (!any(open) || iteration == iterations) return open;
      refit(open, pacer);
    }
  }

  [[nodiscard]] const LaneMatrix& burt() const { return burt_; }
  [[nodiscard]] const LaneMatrix& model() const { return model_; }

 private:
  static constexpr Index kChunk = 64;

  void fill_burt(const LaneMatrix& complete, const Lanes* weights, Pacer& pacer) {
    const Index slots = burt_.rows();
    completion_.prepare(model_);
    std::copy_n(complete.row(0), slots * slots, burt_.row(0));
    for (Index begin = 0; begin < codes_->cols(); begin += kChunk) {
      const Index count = std::min(kChunk, codes_->cols() - begin);
      for (Index i = 0; i < count; ++i) {
        completion_.complete(*codes_, begin + i, filled_, i);
        for (Index a = 0; a < slots; ++a) weighted_(a, i) = filled_(a, i) * weights[begin + i];
      }
      const auto chunk = [&](LaneMatrix& whole) {
        return Window<Lanes>{whole.row(0), slots, count, kChunk, 1};
      };
      multiply_rows(chunk(filled_), chunk(weighted_), work_.all(), pacer, Part::kLower);
      for (Index a = 0; a < slots; ++a) add_multiple(burt_.row(a), broadcast(1), work_.row(a), a + 1);
    }
    for (Index a = 0; a < slots; ++a) {
      for (Index b = 0; b < a; ++b) burt_(b, a) = burt_(a, b);
    }
  }

  void refit(LaneMask open, Pacer& pacer) {
    eigen_.decompose(work_, Lanes{}, pacer);
    eigen_.eigenvectors(vectors_, pacer);
    Lanes rest = eigen_.trace();
    Lanes dimensions = broadcast(-static_cast<double>(questions_->count() + vectors_.rows()));
    for (Index k = 0; k < vectors_.rows(); ++k) rest -= eigen_.eigenvalue(k);
    for (Index a = 0; a < model_.cols(); ++a) {
      const Lanes mass = association_.masses()[a];
      dimensions += select(mass > 0, broadcast(1), Lanes{});
      model_(0, a) = select(open, mass * static_cast<double>(questions_->count()), model_(0, a));
    }
    const Lanes noise = max(rest, Lanes{}) * inverse_or_zero(dimensions);
    for (Index k = 0; k < vectors_.rows(); ++k) {
      const Lanes value = eigen_.eigenvalue(k);
      const Lanes scale = select(value > noise + 1e-12, sqrt((value - noise) / value), Lanes{});
      for (Index a = 0; a < model_.cols(); ++a)
        model_(1 + k, a) = select(open, scale * vectors_(k, a), model_(1 + k, a));
    }
  }

  const Questions* questions_;
  const Codes* codes_;
  const Matrix* start_;
  Completion completion_;
  Association<Lanes> association_;
  LaneEigen eigen_;
  LaneMatrix model_, vectors_, filled_, weighted_, burt_, work_, previous_;
};
}  // namespace inercia
