#pragma once
#include <cstdint>

namespace inercia {
enum class Method : std::uint8_t { kSingle, kComplete, kAverage, kWeighted, kCentroid, kMedian, kWard };

/// Whether a merged cluster can be nearer to a third than both of its parts were.
[[nodiscard]] inline bool can_invert(Method method) {
  return method == Method::kCentroid || method == Method::kMedian;
}

/// Whether clusters are points, and costs come from the squared Euclidean distances between them.
[[nodiscard]] inline bool is_geometric(Method method) {
  return can_invert(method) || method == Method::kWard;
}

/// The recurrence of Lance and Williams (1967): the cost from the union of A and B to a third cluster C,
///   [(a + w m_C) d_AC + (b + w m_C) d_BC - (s + w m_C) d_AB] / (a + b + w m_C) + g |d_AC - d_BC|.
/// The shares a and b are the masses, or 1. Only Ward has w = 1, and only centroid and median have
/// s = ab / (a + b). With g = -1/2 or 1/2 it is a minimum or a maximum, which is taken without rounding.
class LanceWilliams {
 public:
  LanceWilliams(Method method, double mass_a, double mass_b, double between)
      : method_(method),
        a_(uses_masses(method) ? mass_a : 1),
        b_(uses_masses(method) ? mass_b : 1),
        shrink_(can_invert(method) ? a_ * b_ / (a_ + b_) : 0),
        between_(between) {}

  /// For one C, or for one in each lane.
  template <class Value>
  [[nodiscard]] Value operator()(Value to_a, Value to_b, Value mass_c) const {
    if (method_ == Method::kSingle) return to_a < to_b ? to_a : to_b;
    if (method_ == Method::kComplete) return to_a > to_b ? to_a : to_b;
    const Value c = method_ == Method::kWard ? mass_c : Value{};
    return ((a_ + c) * to_a + (b_ + c) * to_b - (shrink_ + c) * between_) / (a_ + b_ + c);
  }

  [[nodiscard]] static bool uses_masses(Method method) {
    return method == Method::kAverage || method == Method::kCentroid || method == Method::kWard;
  }

 private:
  Method method_;
  double a_;
  double b_;
  double shrink_;
  double between_;
};
}  // namespace inercia
