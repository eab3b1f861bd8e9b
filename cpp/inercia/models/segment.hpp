// A node of a segmentation tree: its rows, and the criterion that its splits compete on.
#pragma once
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "inercia/base/types.hpp"

namespace inercia::segmentation {
/// Gains that differ by less than this share of a node's inertia are tied, whatever the order of the sums.
inline constexpr double kTie = 1e-11;
inline constexpr std::int32_t kMissing = std::numeric_limits<std::int32_t>::max();

/// A row in the order of one predictor. Equal values share a rank, and missing ones come last.
struct Entry {
  std::int32_t row, rank;
};
using Entries = std::span<const Entry>;

/// A row adds `value` to one dimension of the response: its weight to its class, or its weighted deviation
/// from the node's mean to the only dimension.
struct Row {
  double value, weight, count;
  Index dimension;
};

struct Size {
  double weight = 0, count = 0;

  void add(double more_weight, double more_count) {
    weight += more_weight;
    count += more_count;
  }
};

struct Segment {
  const Row* rows;
  Size size;
  std::vector<double> means;  // Of the values, in each dimension.
  double inertia;
  double least_count;  // Of a child.

  [[nodiscard]] Index dimensions() const { return std::ssize(means); }
  [[nodiscard]] double tie() const { return kTie * inertia; }

  /// Whether a part, and the rest, are large enough. A weight lost in rounding is none.
  [[nodiscard]] bool allows(Size part) const {
    return part.count >= least_count && size.count - part.count >= least_count && divides(part);
  }

  [[nodiscard]] bool divides(Size part) const {
    return part.weight > 1e-12 * size.weight && part.weight < (1 - 1e-12) * size.weight;
  }

  /// The squared distance from the `sums` of a part's values to what its weight would lead one to expect.
  [[nodiscard]] double pull(const double* sums, double weight, Index count) const {
    double squares = 0;
    for (Index k = 0; k < count; ++k) {
      const double excess = sums[k] - weight * means[k];
      squares += excess * excess;
    }
    return squares;
  }

  /// The inertia between a part and the rest.
  [[nodiscard]] double gain(const double* sums, double weight, Index count) const {
    return pull(sums, weight, count) * size.weight / (weight * (size.weight - weight));
  }
};

/// One predictor's best split, and the extent of the search that found it.
struct Split {
  double gain = 0;
  // For a threshold: entries before `cut` go to the first child, and missing ones if `missing_first`.
  Index cut = 0;
  bool missing_first = false;
  // For a grouping: whether each level that occurs, in order, goes to the second child.
  std::vector<char> second;
  double ceiling = 0;  // What no grouping exceeds, if the search may have missed the best.
  // How many thresholds were tried, how far apart the extremes lie in logits of the count, in how many scans.
  double thresholds = 0, span = 0, scans = 1;
};
}  // namespace inercia::segmentation
