// Joint correspondence analysis: loadings A such that A A' fits the blocks of C between different questions,
// in least squares. Each sweep regresses one question's rows on the loadings of the others, which never
// worsens the fit.
#pragma once
#include <vector>

#include "inercia/linalg/lane_solve.hpp"

namespace inercia {
class JointFit {
 public:
  /// Row k of `start` belongs to question `questions[k]`, in ascending order. It must outlive this.
  JointFit(const Matrix& start, std::vector<Index> questions)
      : start_(&start),
        questions_(std::move(questions)),
        loadings_(start.cols(), start.rows()),
        normal_(start.cols(), start.cols()),
        solution_(start.cols()) {}

  /// Returns the lanes that were still moving by more than `tolerance` after the last sweep.
  LaneMask fit(const LaneMatrix& matrix, double tolerance, int sweeps, Pacer& pacer) {
    for (Index k = 0; k < loadings_.rows(); ++k) {
      for (Index i = 0; i < loadings_.cols(); ++i) loadings_(k, i) = broadcast((*start_)(i, k));
    }
    LaneMask open = ~LaneMask{};
    for (int sweep = 0; sweep < sweeps && any(open); ++sweep) {
      Lanes change{};
      for (Index begin = 0, end = 0; begin < loadings_.cols(); begin = end) {
        end = std::ranges::upper_bound(questions_, questions_[begin]) - questions_.begin();
        change = max(change, regress(matrix, begin, end, open));
        pacer.spend((end - begin + loadings_.rows()) * loadings_.rows() * loadings_.cols());
      }
      open &= change > tolerance;
    }
    return open;
  }

  /// Axes by slots.
  [[nodiscard]] const LaneMatrix& loadings() const { return loadings_; }

 private:
  /// Refits the slots from `begin` to `end` in the open lanes, and returns the largest change.
  Lanes regress(const LaneMatrix& matrix, Index begin, Index end, LaneMask open) {
    const Index axes = loadings_.rows();
    const auto over_others = [&](const Lanes* a, const Lanes* b) {
      return dot(a, b, begin) + dot(a + end, b + end, loadings_.cols() - end);
    };
    for (Index k = 0; k < axes; ++k) {
      for (Index l = 0; l <= k; ++l) normal_(k, l) = over_others(loadings_.row(k), loadings_.row(l));
    }
    factor_positive(normal_);
    Lanes change{};
    for (Index i = begin; i < end; ++i) {
      for (Index k = 0; k < axes; ++k) solution_[k] = over_others(matrix.row(i), loadings_.row(k));
      solve_factored(normal_, solution_.data());
      for (Index k = 0; k < axes; ++k) {
        change = max(change, abs(solution_[k] - loadings_(k, i)));
        loadings_(k, i) = select(open, solution_[k], loadings_(k, i));
      }
    }
    return change;
  }

  const Matrix* start_;
  std::vector<Index> questions_;
  LaneMatrix loadings_, normal_;
  std::vector<Lanes> solution_;
};
}  // namespace inercia
