// The tie rule. A cluster stands at the position of its first row, and of the pairs whose costs agree to
// rounding, the one nearest the top left of the distance table merges first.
#pragma once
#include <algorithm>
#include <tuple>

#include "inercia/base/lanes.hpp"

namespace inercia {
/// Costs are equal when they differ by less than this fraction, about a thousand roundings.
inline constexpr double kTieTolerance = 0x1p-42;

/// The bound under which a cost is lower than `cost`, and does not merely tie with it.
template <class Cost>
[[nodiscard]] Cost below(Cost cost) {
  return cost * (1 - kTieTolerance);
}

/// The cluster that is cheapest to merge with.
struct Neighbor {
  Index index = -1;
  double cost = kInfinity;
};

/// Keeps the cheapest of candidates that come in ascending order, and so the first of those that tie.
class Cheapest {
 public:
  explicit Cheapest(Neighbor start = {}) : best_(start), bound_(below(start.cost)) {}

  [[nodiscard]] Neighbor best() const { return best_; }

  void offer(Index candidate, double cost) {
    // A rare branch. As a conditional move, it would make each step wait for the one before.
    if (__builtin_expect_with_probability(static_cast<long>(cost < bound_), 0, 0.9999) != 0) {
      *this = Cheapest({candidate, cost});
    }
  }

  void offer(Index first, Lanes costs, LaneMask present) {
    if (!any(present & (costs < bound_))) return;
    for (Index lane = 0; lane < kLanes; ++lane) {
      if (present[lane] != 0) offer(first + lane, costs[lane]);
    }
  }

 private:
  Neighbor best_;
  double bound_;
};

/// Two clusters, each named by one of its rows, with `first < second`.
struct Merge {
  double cost;
  Index first;
  Index second;

  [[nodiscard]] static Merge of(double cost, Index a, Index b) {
    return {cost, std::min(a, b), std::max(a, b)};
  }

  /// The tie rule on exact costs: a total order, as sorting needs.
  [[nodiscard]] bool operator<(const Merge& other) const {
    return std::tie(cost, first, second) < std::tie(other.cost, other.first, other.second);
  }

  /// The tie rule, allowing for rounding.
  [[nodiscard]] bool precedes(const Merge& other) const {
    if (cost < below(other.cost)) return true;
    if (other.cost < below(cost)) return false;
    return std::tie(first, second) < std::tie(other.first, other.second);
  }
};
}  // namespace inercia
