// Newton's method for logistic regression: one pass over the rows for the fit, and whole fits in lanes for
// the bootstrap.
#pragma once
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "inercia/linalg/lane_solve.hpp"
#include "inercia/linalg/row_reduction.hpp"
#include "inercia/models/logit.hpp"

namespace inercia {
/// The rows (1, x - centre), each with a weight that is positive for an event and negative otherwise.
struct OutcomeRows {
  const Columns* data;
  const double* centre;
  const double* signed_weights;
};

/// Adds up the information (as the `Reduction` makes it), the score and minus the log-likelihood.
template <class Reduction>
class LogisticSums {
 public:
  explicit LogisticSums(Index size) : information(size, size), score(1, size), block_(kBlockRows, size) {}

  void add(const OutcomeRows& rows, const double* coefficients, Index begin, Index end, Pacer& pacer) {
    const Index size = block_.cols();
    Columns::Ahead ahead(*rows.data);
    for (Index first = begin; first < end; first += kBlockRows) {
      const Index count = std::min(kBlockRows, end - first);
      rows.data->read(first, count, rows.centre, block_.row(0) + 1, block_.stride());
      for (Index i = 0; i < count; ++i) *block_.row(i) = 1;
      ahead.aim(first + kBlockRows, Reduction::steps(size));
      weigh(coefficients, rows.signed_weights + first, count);
      Reduction::add(block_, count, information, [&] { ahead.step(); });
      pacer.spend(kBlockRows * size * size / 8);
    }
  }

  PaddedMatrix information, score;
  double loss = 0;

 private:
  /// Adds the block's score and loss, and multiplies each row by the root of its variance.
  void weigh(const double* coefficients, const double* signed_weights, Index count) {
    const Index size = block_.cols();
    std::array<double, kBlockRows> log_odds{};
    std::array<double, kBlockRows> residuals{};
    std::array<double, kBlockRows> roots{};
    std::copy_n(signed_weights, count, residuals.begin());
    for (Index i = 0; i < count; ++i) {
      Lanes total{};
      for (Index j = 0; j < size; j += kLanes) {
        total = multiply_add(load(block_.row(i) + j), load(coefficients + j), total);
      }
      log_odds[i] = sum(total);
    }
    Lanes losses{};
    for (Index i = 0; i < count; i += kLanes) {
      const Lanes weights = load(&residuals[i]);
      const Logit logit = Logit::at(select(weights > 0, load(&log_odds[i]), -load(&log_odds[i])));
      losses += abs(weights) * logit.loss;
      store(&residuals[i], weights * logit.miss);
      store(&roots[i], sqrt(abs(weights) * logit.variance));
    }
    loss += sum(losses);
    for (Index j = 0; j < size; j += kLanes) {
      Lanes total{};
      double* cells = block_.row(0) + j;
      for (Index i = 0, stride = block_.stride(); i < count; ++i, cells += stride) {
        const Lanes values = load(cells);
        total += values * residuals[i];
        store(cells, values * roots[i]);
      }
      store(score.row(0) + j, load(score.row(0) + j) + total);
    }
  }

  PaddedMatrix block_;
};

/// The information, the score and the loss at `coefficients`, of which the first is the constant's.
/// The rows are cut into parts by their shape alone, so threads change no bit.
template <class Reduction>
std::tuple<Matrix, Vector, double> logistic_sums(const OutcomeRows& rows, VectorView coefficients,
                                                 Index threads, Watch& watch) {
  const Index count = rows.data->rows();
  const Index size = coefficients.size();
  const Index parts = std::clamp<Index>(count / std::max((Index{1} << 18) / size, 16 * size), 1, 32);
  PaddedMatrix padded(1, size);
  padded.matrix() = coefficients.transpose();
  std::vector sums(parts, LogisticSums<Reduction>(size));
  parallel_for(parts, threads, watch, [&](Index part) {
    Pacer pacer(watch);
    sums[part].add(rows, padded.row(0), count * part / parts, count * (part + 1) / parts, pacer);
  });
  for (Index part = 1; part < parts; ++part) {
    Reduction::merge(sums[part].information, sums[0].information);
    sums[0].score.matrix() += sums[part].score.matrix();
    sums[0].loss += sums[part].loss;
  }
  return {Reduction::finished(sums[0].information), sums[0].score.matrix().transpose(), sums[0].loss};
}

/// A measure of replicate weights: the coefficients that maximise the likelihood, or NaN if none do.
class LogisticFits {
 public:
  /// `columns` has a row for each coefficient, whitened so that the information at `start` is the identity,
  /// and negated where the event did not occur. Both arguments must outlive the measure.
  LogisticFits(const Matrix& columns, const Vector& start)
      : columns_(&columns),
        start_(&start),
        reach_(columns.colwise().norm().maxCoeff()),
        weighted_(start.size(), kChunk),
        part_(start.size(), start.size()),
        information_(start.size(), start.size()),
        coefficients_(start.size()),
        score_(start.size()),
        step_(start.size()) {}

  [[nodiscard]] Index size() const { return start_->size(); }

  std::span<const Lanes> evaluate(const LaneMatrix& weights, Pacer& pacer) {
    for (Index j = 0; j < size(); ++j) coefficients_[j] = broadcast((*start_)(j));
    Lanes least = broadcast(std::numeric_limits<double>::infinity());
    LaneMask open = ~LaneMask{};
    LaneMask settled{};
    for (int round = 0; round < kMostRounds && any(open); ++round) {
      const Lanes loss = add_rows(weights.row(0), pacer);
      const LaneMask better = loss <= least * (1 + 1e-10);
      least = select(better, loss, least);
      factor_positive(information_);
      solve_factored(information_, score_.data());
      for (Index j = 0; j < size(); ++j) {
        open &= ~better | ((information_(j, j) > 0) & (information_(j, j) < 1 / kLeastInformation));
      }
      for (Index j = 0; j < size(); ++j) {
        step_[j] = select(better, score_[j], step_[j] / 2);
        coefficients_[j] += select(open, select(better, step_[j], -step_[j]), Lanes{});
      }
      // Under separation, every step moves some log odds by at least 1.
      settled |= open & better & (reach_ * sqrt(dot(step_.data(), step_.data(), size())) < kLastStep);
      open &= ~settled;
    }
    for (Lanes& value : coefficients_) {
      value = select(settled, value, broadcast(std::numeric_limits<double>::quiet_NaN()));
    }
    return coefficients_;
  }

 private:
  static constexpr Index kChunk = 128 / kLanes * 2;
  static constexpr int kMostRounds = 60;
  static constexpr double kLeastInformation = 1e-9;
  static constexpr double kLastStep = 1e-4;  // In log odds. It leaves an error of less than its square.

  /// Sets the score and the information, and returns the loss.
  Lanes add_rows(const Lanes* weights, Pacer& pacer) {
    const Index rows = columns_->cols();
    std::ranges::fill(score_, Lanes{});
    std::fill_n(information_.row(0), size() * size(), Lanes{});
    Lanes loss{};
    for (Index first = 0; first < rows; first += kChunk) {
      const Window<const double> chunk{columns_->data() + first, size(), std::min(kChunk, rows - first), rows,
                                       1};
      loss += weigh(chunk, weights + first);
      multiply_rows(Window<Lanes>{weighted_.row(0), size(), chunk.cols, kChunk, 1}, chunk, part_.all(), pacer,
                    Part::kLower);
      for (Index j = 0; j < size(); ++j) add_multiple(information_.row(j), broadcast(1), part_.row(j), j + 1);
    }
    return loss;
  }

  Lanes weigh(Window<const double> chunk, const Lanes* weights) {
    std::array<Lanes, kChunk> residuals{};
    std::array<Lanes, kChunk> variances;
    for (Index j = 0; j < chunk.rows; ++j) {
      const Lanes coefficient = coefficients_[j];
      for (Index i = 0; i < chunk.cols; ++i) {
        residuals[i] = multiply_add(coefficient, broadcast(chunk(j, i)), residuals[i]);
      }
    }
    Lanes loss{};
    for (Index i = 0; i < chunk.cols; ++i) {
      const Logit logit = Logit::at(residuals[i]);
      loss += weights[i] * logit.loss;
      residuals[i] = weights[i] * logit.miss;
      variances[i] = weights[i] * logit.variance;
    }
    for (Index j = 0; j < chunk.rows; ++j) {
      Lanes total{};
      Lanes* out = weighted_.row(j);
      for (Index i = 0; i < chunk.cols; ++i) {
        const Lanes cell = broadcast(chunk(j, i));
        total += residuals[i] * cell;
        out[i] = variances[i] * cell;
      }
      score_[j] += total;
    }
    return loss;
  }

  const Matrix* columns_;
  const Vector* start_;
  double reach_;  // The most that a step of length 1 moves any log odds.
  LaneMatrix weighted_, part_, information_;
  std::vector<Lanes> coefficients_, score_, step_;
};
}  // namespace inercia
