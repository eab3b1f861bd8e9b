// The statistic of every bootstrap: a few values for each replicate, and a fixed amount about its points.
//   analysis.evaluate(draw, pacer)        the values: the total inertia, the eigenvalues, and any others
//   analysis.totals()                     positive for the points that are in the replicate
//   analysis.locate(draw, active, pacer)  the points' deviations, axes by points
//   analysis.weights()                    1 for the points located, and 0 where their deviations are
#pragma once
#include <tuple>
#include <utility>
#include <vector>

#include "inercia/resample/moments.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia {
struct BootstrapOutput {
  Index axes;
  bool follow;          // Whether to locate the points.
  MatrixOutput values;  // A row for each replicate.
  IndexVector stored_axes;
  MatrixOutput stored;  // No rows, or for each replicate and point: its weight, then its `stored_axes`.

  void check(const Plan& plan, Index points, Index width) const {
    require(axes > 0 && (stored_axes.array() >= 0 && stored_axes.array() < axes).all(),
            "need at least one axis, and a stored axis must be one of those shown");
    require(values.rows() == plan.count && values.cols() == width &&
                (stored.rows() == 0 || stored.rows() == plan.count) &&
                stored.cols() == points * (1 + stored_axes.size()),
            "need one output row for each replicate");
  }
};

/// How often each point had no counts, and the sums of PointMoments.
struct BlockSums {
  Vector vanished;
  Matrix moments;

  void add(const BlockSums& other) {
    vanished += other.vanished;
    moments += other.moments;
  }
};

/// The fields of BlockSums for a whole run, and the replicates in a block.
using PointSums = std::tuple<Vector, Matrix, Count>;

template <class Analysis>
class Bootstrap {
 public:
  Bootstrap(Analysis analysis, BootstrapOutput output)
      : analysis_(std::move(analysis)),
        output_(std::move(output)),
        vanished_(analysis_.totals().size()),
        moments_(output_.follow ? std::ssize(vanished_) : 0, output_.axes) {}

  template <class Draw>
  void add(const Draw& draw, const Batch& batch, Pacer& pacer) {
    record(analysis_.evaluate(draw, pacer), batch, output_.values);
    const Lanes active = batch.weights();
    for (std::size_t i = 0; i < vanished_.size(); ++i)
      vanished_[i] += select(analysis_.totals()[i] > 0, Lanes{}, active);
    if (!output_.follow) return;
    const LaneMatrix& deviations = analysis_.locate(draw, active, pacer);
    moments_.add(deviations, analysis_.weights().data(), pacer);
    if (output_.stored.rows() == 0) return;
    kept_.clear();
    for (Index i = 0; i < deviations.cols(); ++i) {
      kept_.push_back(analysis_.weights()[i]);
      for (const Index k : output_.stored_axes) kept_.push_back(deviations(k, i));
    }
    record(kept_, batch, output_.stored);
  }

  BlockSums take() {
    Vector vanished(vanished_.size());
    for (Index i = 0; i < vanished.size(); ++i) vanished(i) = sum(std::exchange(vanished_[i], Lanes{}));
    return {vanished, moments_.take()};
  }

 private:
  Analysis analysis_;
  BootstrapOutput output_;
  std::vector<Lanes> vanished_, kept_;
  PointMoments moments_;
};

/// Blocks are added up in a binary tree. So a run can be split into aligned ranges of 2^k blocks, whose sums,
/// added in the same tree, have the same bits.
template <class Scheme, class Analysis>
PointSums run_bootstrap(const Plan& plan, const Scheme& scheme, const Analysis& analysis,
                        const BootstrapOutput& output, Watch& watch) {
  output.check(plan, std::ssize(analysis.totals()), analysis.size());
  Bootstrap statistic(analysis, output);
  BlockSums whole = statistic.take();
  std::vector<BlockSums> subtrees;
  Count blocks = 0;
  const auto fold = [&](BlockSums& sums) {
    for (Count carry = blocks++; carry % 2 == 1; carry /= 2) {
      sums.add(subtrees.back());
      subtrees.pop_back();
    }
    subtrees.push_back(std::move(sums));
    return true;
  };
  run_replicates(plan, scheme, statistic, fold, watch);
  for (; !subtrees.empty(); subtrees.pop_back()) whole.add(subtrees.back());
  return {std::move(whole.vanished), std::move(whole.moments), replicates_per_block(scheme.cost())};
}
}  // namespace inercia
