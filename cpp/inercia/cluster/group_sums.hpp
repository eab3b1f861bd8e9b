// The sums and tail chances behind the description of groups.
#pragma once
#include <algorithm>
#include <cmath>
#include <limits>

#include "inercia/base/errors.hpp"
#include "inercia/cluster/tree_walks.hpp"

namespace inercia {
inline void require_groups(IndexView groups, Index rows, Index count) {
  require(rows > 0 && groups.size() == rows && groups.minCoeff() >= 0 && groups.maxCoeff() < count,
          "Need a group for each row, from 0 to one less than their number.");
}

/// Each row has a frequency f and a sampling weight w. Its deviation is d = (x - mean) / scale.
struct GroupSums {
  Matrix by_group;  // The sums of f, f w and f w d, a row for each group.
  double mean = 0;
  double scale = 0;             // The range, which keeps squares from overflowing. Without it, d is 0.
  double squares = 0;           // The sum of f w d^2.
  double weighted_squares = 0;  // The sum of f (w d)^2.
};

/// Leaves out NaN, and rows of frequency 0. An infinite value gives a scale that is not finite.
[[nodiscard]] inline GroupSums group_sums(VectorView values, IndexView groups, Index count,
                                          VectorView frequencies, VectorView weights) {
  require_groups(groups, values.size(), count);
  require(frequencies.size() == values.size() && weights.size() == values.size(),
          "Need a frequency and a weight for each row.");
  const auto for_each_value = [&](const auto& use) {
    for (Index i = 0; i < values.size(); ++i) {
      if (!std::isnan(values(i)) && frequencies(i) > 0) use(i, values(i), frequencies(i) * weights(i));
    }
  };
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double origin = 0;  // Summing offsets from a value keeps the digits of data far from zero.
  double offsets = 0;
  double total = 0;
  for_each_value([&](Index /*i*/, double value, double mass) {
    if (total == 0) origin = value;
    low = std::min(low, value);
    high = std::max(high, value);
    offsets += mass * (value - origin);
    total += mass;
  });
  GroupSums sums{Matrix::Zero(count, 3)};
  if (total == 0) return sums;
  const double shift = offsets / total;
  const double shrink = std::isnormal(high - low) ? 1 / (high - low) : 0;
  double squares = 0;
  double weighted_squares = 0;
  for_each_value([&](Index i, double value, double mass) {
    const double deviation = (value - origin - shift) * shrink;
    sums.by_group.row(groups(i)).head<3>() += Eigen::RowVector3d(frequencies(i), mass, mass * deviation);
    squares += mass * deviation * deviation;
    weighted_squares += mass * deviation * deviation * weights(i);
  });
  return {std::move(sums.by_group), origin + shift, high - low, squares, weighted_squares};
}

/// The sum of m_j d(i, j)^2 over the rows j of each group, for each row i.
[[nodiscard]] inline Matrix squares_to_groups(VectorView distances, VectorView masses, IndexView groups,
                                              Index count, Watch& watch) {
  require_groups(groups, masses.size(), count);
  Matrix sums = Matrix::Zero(masses.size(), count);
  for_each_pair(distances, masses.size(), watch, [&](Index i, Index j, double squared) {
    sums(i, groups(j)) += masses(j) * squared;
    sums(j, groups(i)) += masses(i) * squared;
  });
  return sums;
}

/// The logarithm of the smaller mid-p tail of finding `hits` of the `marked` items among those `drawn`.
/// It stays finite where the chance itself would underflow. O(standard deviation) time.
[[nodiscard]] inline double log_hypergeometric_tail(double hits, double marked, double drawn, double total,
                                                    Pacer& pacer) {
  require(0 <= hits && hits <= std::min(marked, drawn) && marked + drawn - hits <= total && total <= 1e15,
          "The counts must form a 2 x 2 table, with a total of at most 1e15.");
  if (hits * total < marked * drawn) {  // Too few marked items are too many of the others.
    hits = drawn - hits;
    marked = total - marked;
  }
  const auto log_choose = [](long double n, long double k) {
    return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
  };
  const auto log_chance = static_cast<double>(
      log_choose(marked, hits) + log_choose(total - marked, drawn - hits) - log_choose(total, drawn));
  double sum = 0.5;
  double term = 1;
  while (term > 0x1p-60 * sum) {
    term *= (marked - hits) * (drawn - hits) / ((hits + 1) * (total - marked - drawn + hits + 1));
    sum += term;
    ++hits;
    pacer.spend(8);
  }
  const double tail = log_chance + std::log(sum);
  return tail < std::log(0.5) ? tail : std::log1p(-std::exp(tail));
}
}  // namespace inercia
