// The statistic of every test: a few values for each replicate, kept and compared with the observed ones.
//   measure.size()                   how many values
//   measure.evaluate(draw, pacer)    those values, one replicate in each lane
#pragma once
#include <span>
#include <utility>

#include "inercia/resample/engine.hpp"

namespace inercia {
/// Writes each active lane's values in the row of its replicate.
inline void record(std::span<const Lanes> values, const Batch& batch, MatrixOutput& rows) {
  for (Index lane = 0; lane < batch.active; ++lane) {
    for (Index k = 0; k < std::ssize(values); ++k) rows(batch.offset + lane, k) = values[k][lane];
  }
}

struct Tally {
  MatrixOutput values;  // A row for each replicate, or no rows to keep only the counts.
  Vector thresholds;    // One for each value.
  Count enough;         // End after the block in which every value has reached its threshold this often.
};

template <class Measure>
class Recording {
 public:
  Recording(Measure measure, Tally tally)
      : measure_(std::move(measure)),
        tally_(std::move(tally)),
        reached_(IndexVector::Zero(measure_.size())) {}

  template <class Draw>
  void add(const Draw& draw, const Batch& batch, Pacer& pacer) {
    const std::span<const Lanes> values = measure_.evaluate(draw, pacer);
    if (tally_.values.rows() > 0) record(values, batch, tally_.values);
    for (Index k = 0; k < reached_.size(); ++k) {
      for (Index lane = 0; lane < batch.active; ++lane) {
        reached_(k) += static_cast<Index>(values[k][lane] >= tally_.thresholds(k));
      }
    }
  }

  IndexVector take() { return std::exchange(reached_, IndexVector::Zero(reached_.size())); }

 private:
  Measure measure_;
  Tally tally_;
  IndexVector reached_;
};

/// Returns the number of replicates run, and how many of them reached each threshold.
template <class Scheme, class Measure>
std::pair<Count, IndexVector> simulate(const Plan& plan, const Scheme& scheme, const Measure& measure,
                                       const Tally& tally, Watch& watch) {
  require(tally.thresholds.size() == measure.size() && tally.values.cols() == measure.size(),
          "need one threshold and one output column for each value");
  require(tally.values.rows() == 0 || tally.values.rows() == plan.count,
          "need one output row for each replicate");
  IndexVector reached = IndexVector::Zero(measure.size());
  const auto fold = [&](const IndexVector& more) { return (reached += more).minCoeff() < tally.enough; };
  const Count done = run_replicates(plan, scheme, Recording(measure, tally), fold, watch);
  return {done, reached};
}
}  // namespace inercia
