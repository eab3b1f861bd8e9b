#pragma once
#include <algorithm>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/random/discrete.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
/// Square tables that keep the sum of each two opposite cells, and split it in the ratio of their weights.
class SplitPairs {
 public:
  /// Both are square and not negative, and must outlive the scheme. Two weights of zero split evenly.
  SplitPairs(const MatrixOf<Count>& counts, const Matrix& weights)
      : counts_(&counts), weights_(&weights), table_(counts.rows(), counts.cols()) {}

  [[nodiscard]] Count cost() const { return 8 * counts_->size(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      for (Index i = 0; i < table_.rows(); ++i) {
        table_(i, i)[lane] = (*counts_)(i, i);
        for (Index j = 0; j < i; ++j) {
          const Count both = (*counts_)(i, j) + (*counts_)(j, i);
          const double here = (*weights_)(i, j);
          const double there = (*weights_)(j, i);
          const Count rarer =
              binomial(both, here == there ? 0.5 : std::min(here, there) / (here + there), stream);
          table_(i, j)[lane] = here <= there ? rarer : both - rarer;
          table_(j, i)[lane] = both - table_(i, j)[lane];
        }
        pacer.spend(64 * i);
      }
    }
    return table_;
  }

 private:
  const MatrixOf<Count>* counts_;
  const Matrix* weights_;
  LaneMatrix table_;
};
}  // namespace inercia
