// The test of some columns of a model, given the others. The residuals of the model without them are
// rearranged, the others are taken out of those again, and the score is measured against its own spread, so
// that the test keeps its level where the errors differ in variance.
#pragma once
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "inercia/linalg/lane_solve.hpp"
#include "inercia/random/deal.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
struct NullModel {
  Vector residuals;
  Matrix given, tested;   // A row for each column of the model. Together they are orthonormal.
  IndexVector unit_ends;  // One past the last row of each independent unit; empty if rows are exchangeable.
};

/// Permutes the residuals, or where there are units, gives those of each a random sign.
class RearrangedResiduals {
 public:
  /// `model` must outlive the scheme.
  explicit RearrangedResiduals(const NullModel& model)
      : model_(&model), dealt_(kLanes * model.residuals.size()), drawn_(1, model.residuals.size()) {}

  [[nodiscard]] Count cost() const { return drawn_.cols() * (4 + model_->given.rows() / 2); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    if (model_->unit_ends.size() > 0) {
      flip(batch.streams());
    } else {
      permute(batch, pacer, std::make_index_sequence<kLanes>());
    }
    return drawn_;
  }

 private:
  template <std::size_t... kLane>
  void permute(const Batch& batch, Pacer& pacer, std::index_sequence<kLane...> /*lanes*/) {
    const Index rows = drawn_.cols();
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      deal(model_->residuals.data(), dealt_.data() + lane * rows, rows, stream, pacer);
    }
    const double* dealt = dealt_.data();
    Lanes* drawn = drawn_.row(0);
    for (Index i = 0; i < rows; ++i) drawn[i] = Lanes{dealt[kLane * rows + i]...};
  }

  void flip(LaneStreams streams) {
    LaneMask bits{};
    for (Index unit = 0, i = 0; unit < model_->unit_ends.size(); ++unit, bits >>= 1) {
      if (unit % 64 == 0) bits = std::bit_cast<LaneMask>(streams.next());
      const Lanes sign = select(-(bits & 1), broadcast(-1), broadcast(1));
      for (; i < model_->unit_ends(unit); ++i) drawn_(0, i) = sign * model_->residuals(i);
    }
  }

  const NullModel* model_;
  std::vector<double> dealt_;
  LaneMatrix drawn_;
};

/// U' V^-1 U, where U adds up the units' scores. V adds up their products if `robust`, and is otherwise the
/// mean squared residual.
class ScoreStatistic {
 public:
  /// `model` must outlive the measure.
  ScoreStatistic(const NullModel& model, bool robust)
      : model_(&model),
        robust_(robust),
        left_(1, model.residuals.size()),
        scores_(robust ? model.tested.rows() : 0,
                model.unit_ends.size() > 0 ? model.unit_ends.size() : model.residuals.size()),
        spread_(model.tested.rows(), model.tested.rows()),
        totals_(model.tested.rows()) {}

  [[nodiscard]] static Index size() { return 1; }

  std::span<const Lanes> evaluate(const LaneMatrix& residuals, Pacer& pacer) {
    const Index rows = left_.cols();
    const Index count = std::ssize(totals_);
    Lanes* left = left_.row(0);
    const Lanes* from = residuals.row(0);
    for (Index k = 0; k < model_->given.rows(); ++k, from = left) {
      const double* column = &model_->given(k, 0);
      const Lanes along = -product(column, from, rows);
      for (Index i = 0; i < rows; ++i) left[i] = multiply_add(along, broadcast(column[i]), from[i]);
      pacer.spend(2 * rows);
    }
    for (Index k = 0; k < count; ++k) totals_[k] = product(&model_->tested(k, 0), left, rows);
    if (!robust_) {
      value_ = dot(totals_.data(), totals_.data(), count) *
               inverse_or_zero(dot(left, left, rows) / broadcast(rows));
      return {&value_, 1};
    }
    measure_spread(pacer);
    factor_positive(spread_);
    solved_ = totals_;
    solve_factored(spread_, solved_.data());
    value_ = dot(totals_.data(), solved_.data(), count);
    return {&value_, 1};
  }

 private:
  static Lanes product(const double* column, const Lanes* values, Index rows) {
    std::array<Lanes, 4> sums{};
    Index i = 0;
    for (; i + 4 <= rows; i += 4) {
      for (Index t = 0; t < 4; ++t) sums[t] = multiply_add(broadcast(column[i + t]), values[i + t], sums[t]);
    }
    for (; i < rows; ++i) sums[0] = multiply_add(broadcast(column[i]), values[i], sums[0]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  void measure_spread(Pacer& pacer) {
    const Lanes* left = left_.row(0);
    const Index units = scores_.cols();
    for (Index k = 0; k < scores_.rows(); ++k) {
      const double* column = &model_->tested(k, 0);
      Lanes* scores = scores_.row(k);
      if (units == left_.cols()) {
        for (Index i = 0; i < units; ++i) scores[i] = left[i] * column[i];
        continue;
      }
      for (Index unit = 0, first = 0; unit < units; first = model_->unit_ends(unit++)) {
        scores[unit] = product(column + first, left + first, model_->unit_ends(unit) - first);
      }
    }
    if (scores_.rows() == 1) {
      spread_(0, 0) = dot(scores_.row(0), scores_.row(0), units);
    } else {
      multiply_rows(scores_.all(), scores_.all(), spread_.all(), pacer, Part::kLower);
    }
  }

  const NullModel* model_;
  bool robust_;
  LaneMatrix left_, scores_, spread_;
  std::vector<Lanes> totals_, solved_;
  Lanes value_{};
};
}  // namespace inercia
