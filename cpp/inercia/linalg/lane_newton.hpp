// Minimises one smooth function in each lane, by Newton's method with Levenberg's damping and lower bounds.
// The unknowns should be of the order of 1.
//   problem.evaluate(x, gradient, pacer)        the value at x, infinite where x is not allowed
//   problem.noise()                             the rounding error of that value
//   problem.curvature(lower, iteration, pacer)  the Hessian at that x; early on, a cheaper one will do
#pragma once
#include <utility>
#include <vector>

#include "inercia/linalg/lane_inverse.hpp"

namespace inercia {
class LaneNewton {
 public:
  explicit LaneNewton(Vector lower)
      : lower_(std::move(lower)),
        size_(lower_.size()),
        gradient_(size_),
        scales_(size_),
        trial_(size_),
        trial_gradient_(size_),
        hessian_(size_, size_),
        factors_(size_, size_) {}

  /// Moves `x` downhill in the `open` lanes, and returns those that converged. In them, the problem's last
  /// evaluation was at `x`.
  template <class Problem>
  LaneMask minimise(Problem& problem, Lanes* x, LaneMask open, Index iterations, Pacer& pacer) {
    for (Index i = 0; i < size_; ++i) x[i] = max(x[i], broadcast(lower_(i)));
    std::ranges::fill(scales_, broadcast(1));
    damping_ = visited_ = Lanes{};
    value_ = problem.evaluate(x, gradient_.data(), pacer);
    open &= value_ < kInfinity;
    LaneMask converged{};
    for (Index iteration = 0;; ++iteration) {
      visited_ += select(open, broadcast(1), Lanes{});
      converged |= open & (steepness(x) < kTolerance + 10 * problem.noise());
      open &= ~converged;
      if (!any(open) || iteration == iterations) return converged;
      problem.curvature(hessian_, iteration, pacer);
      for (Index i = 0; i < size_; ++i) scales_[i] = 1 / sqrt(max(abs(hessian_(i, i)), broadcast(1)));
      open &= descend(problem, x, open, pacer);
    }
  }

  [[nodiscard]] Lanes value() const { return value_; }
  /// How many points each lane went through, with its start.
  [[nodiscard]] Lanes visited() const { return visited_; }
  [[nodiscard]] LaneMask at_bound(const Lanes* x, Index i) const { return x[i] <= lower_(i); }

 private:
  static constexpr double kTolerance = 1e-8;
  static constexpr double kLeastDamping = 1e-4;
  static constexpr double kMostDamping = 1e10;

  /// Zero for an unknown that presses against its bound.
  [[nodiscard]] Lanes scale(const Lanes* x, Index i) const {
    return select(at_bound(x, i) & (gradient_[i] > 0), Lanes{}, scales_[i]);
  }

  [[nodiscard]] Lanes steepness(const Lanes* x) const {
    Lanes largest{};
    for (Index i = 0; i < size_; ++i) largest = max(largest, abs(scale(x, i) * gradient_[i]));
    return largest;
  }

  /// Takes one step, with more damping until it leads downhill. Returns the lanes where one did.
  template <class Problem>
  LaneMask descend(Problem& problem, Lanes* x, LaneMask pending, Pacer& pacer) {
    const Lanes ceiling = value_ + problem.noise();
    LaneMask moved{};
    while (any(pending)) {
      LaneMask accepted = propose(x, pending, pacer);
      if (any(accepted)) {
        const Lanes value = problem.evaluate(trial_.data(), trial_gradient_.data(), pacer);
        accepted &= value <= ceiling;
        value_ = select(accepted, value, value_);
        for (Index i = 0; i < size_; ++i) {
          x[i] = select(accepted, trial_[i], x[i]);
          gradient_[i] = select(accepted, trial_gradient_[i], gradient_[i]);
        }
      }
      const Lanes next = select(accepted, damping_ / 8, max(4 * damping_, broadcast(kLeastDamping)));
      damping_ = select(pending, next, damping_);
      moved |= accepted;
      pending &= ~accepted & (damping_ < kMostDamping);
    }
    return moved;
  }

  /// Sets `trial_`, and returns the lanes where it is a step away from `x`.
  LaneMask propose(const Lanes* x, LaneMask pending, Pacer& pacer) {
    std::vector<Lanes>& step = trial_gradient_;
    std::vector<Lanes>& units = trial_;
    for (Index i = 0; i < size_; ++i) {
      units[i] = scale(x, i);
      step[i] = -units[i] * gradient_[i];
      for (Index j = 0; j <= i; ++j) factors_(i, j) = hessian_(i, j) * units[i] * units[j];
      factors_(i, i) += select(units[i] > 0, damping_, broadcast(1));
    }
    factor_positive(factors_);
    pacer.spend(size_ * size_ * size_);
    solve_factored(factors_, step.data());
    Lanes excess = broadcast(1);  // Far away, the quadratic model says nothing.
    for (Index i = 0; i < size_; ++i) {
      step[i] *= units[i];
      excess = max(excess, abs(step[i]) / (1 + abs(x[i]) / 2));
    }
    const LaneMask usable = pending & is_positive(factors_);
    for (Index i = 0; i < size_; ++i) {
      trial_[i] = select(usable, max(x[i] + step[i] / excess, broadcast(lower_(i))), x[i]);
    }
    return usable;
  }

  Vector lower_;
  Index size_;
  std::vector<Lanes> gradient_, scales_, trial_, trial_gradient_;
  LaneMatrix hessian_, factors_;
  Lanes value_{}, damping_{}, visited_{};
};
}  // namespace inercia
