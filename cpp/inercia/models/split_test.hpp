// The p-value of a split that was chosen as the best of many, without simulation.
//
// The split's own evidence is the smaller of Pearson's statistic and a likelihood ratio. The second is the
// saddlepoint exponent of the permutation distribution, so it holds where a skewed response or a rare class
// makes the first far too large. The p-value is the chance that any split searched has that much evidence.
// Both take the two sides to vary alike, so for a number the evidence is also held to Welch's.
#pragma once
#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "inercia/models/segment.hpp"

namespace inercia::segmentation {
[[nodiscard]] inline double chi_square_tail(double statistic, double df) {
  return Eigen::numext::igammac(df / 2, statistic / 2);
}

/// The chance that some split of one predictor reaches a chi-square `statistic`.
[[nodiscard]] inline double searched_tail(double statistic, double df, const Split& split) {
  if (!(statistic > df)) return 1;
  const double tail = chi_square_tail(statistic, df);
  if (!split.second.empty()) {
    // Bonferroni's bound over the divisions, or Scheffe's: no division exceeds the statistic of all levels.
    const int free_levels = static_cast<int>(split.second.size()) - 1;
    const double each = std::max(tail, std::numeric_limits<double>::min());
    return std::min(std::ldexp(each, free_levels) - each, chi_square_tail(statistic, df * free_levels));
  }
  if (split.thresholds < 2) return split.scans * tail;
  // Along the logit of the cut, the statistic is the square of an Ornstein-Uhlenbeck process. Add its
  // expected upward crossings, less those that fall between thresholds. Even spacing gives the most.
  const double half = std::sqrt(statistic * split.span / (split.thresholds - 1)) / 2;
  const double central = std::erf(half / std::numbers::sqrt2) / 2;
  const double density = std::exp(-half * half / 2) / std::sqrt(2 * std::numbers::pi);
  const double seen = central / half / (half * (0.5 + central) + density);
  const double rate = df * (chi_square_tail(statistic, df + 2) - tail) / 2;
  return split.scans * (tail + rate * split.span * seen);
}

class SplitTest {
 public:
  /// `second` tells the side of each row. Only a `measured` response has a spread apart from its mean.
  SplitTest(const Segment& node, Entries entries, const std::vector<char>& second, bool measured)
      : node_(&node),
        entries_(entries),
        second_(&second),
        measured_(measured),
        sums_(node.dimensions()),
        squares_(node.dimensions()) {
    double weights_in = 0;
    for (const Entry entry : entries) {
      const Row& row = node.rows[entry.row];
      const double inside = second[entry.row];
      const double squared_weight = row.weight * row.weight / row.count;
      part_.add(inside * row.weight, inside * row.count);
      sums_[row.dimension] += inside * row.value;
      squares_[row.dimension] += row.value * row.value / row.count;
      weights_in += inside * squared_weight;
      squared_weights_ += squared_weight;
    }
    // Sampling weights that differ between the sides add to the variance. Take the largest of three measures
    // of the balance of the sides, over the one that the statistic assumes. Without weights they are equal.
    const double share = part_.weight / node.size.weight;
    const double spread =
        weights_in * (1 - share) * (1 - share) + (squared_weights_ - weights_in) * share * share;
    const double by_count = fraction() * (1 - fraction());
    const double by_weight = share * (1 - share);
    inflation_ = std::max({by_count, by_weight, spread / squared_weights_}) /
                 (node.dimensions() == 1 ? by_count : by_weight);
  }

  /// For the search over one predictor. One above `limit` may be understated, and one far below overstated.
  [[nodiscard]] double pvalue(const Split& split, double limit) const {
    if (node_->dimensions() > 1) return classes_pvalue(split);
    const double count = node_->size.count;
    const double deviation = std::sqrt(squares_[0] / count);
    const double excess = (sums_[0] - part_.weight * node_->means[0]) / deviation;
    const double pearson = excess * excess * (count - 1) / (part_.count * (count - part_.count));
    const double normal = searched_tail(pearson / inflation_, 1, split);
    if (normal > limit) return normal;
    const double ceiling = measured_ ? welch_evidence() : pearson;
    const auto tail = [&](double evidence) {
      return searched_tail(std::min(evidence / inflation_, ceiling), 1, split);
    };
    // Hoeffding's bound needs no iteration, and will do where the evidence is overwhelming.
    const double bound = tail(std::min(pearson, 4 * excess * excess / count));
    if (bound < 1e-6 * limit) return bound;
    return tail(std::min(pearson, deviance(excess, deviation)));
  }

 private:
  [[nodiscard]] double fraction() const { return part_.count / node_->size.count; }

  /// Welch's statistic as a chi-square of the same tail, if the sides' own variances make the difference of
  /// their means less sure than a pooled one does, as when the smaller side varies more. Else no limit.
  [[nodiscard]] double welch_evidence() const {
    using Pair = Eigen::Array2d;
    const auto [weight, count] = node_->size;
    const Pair counts(count - part_.count, part_.count);
    const Pair weights(weight - part_.weight, part_.weight);
    const Pair means = Pair(weight * node_->means[0] - sums_[0], sums_[0]) / weights;
    Pair squares = Pair::Zero();
    for (const Entry entry : entries_) {
      const Row& row = node_->rows[entry.row];
      const auto side = static_cast<Index>((*second_)[entry.row] != 0);
      const double residual = row.value - row.weight * means(side);
      squares(side) += residual * residual / row.count;
    }
    const Pair freedom = (counts - 1).max(1.0);
    const Pair variances = squares / freedom * counts / weights.square();
    const double variance = variances.sum();
    const double pooled = squares.sum() / freedom.sum() * (counts / weights.square()).sum();
    if (!(variance > pooled)) return std::numeric_limits<double>::infinity();
    const double df = 1 / ((variances / variance).square() / freedom).sum();
    return (df - 0.5) * std::log1p((means(1) - means(0)) * (means(1) - means(0)) / (variance * df));
  }

  /// The likelihood ratio of a logistic regression of the side on the standardized response, by Newton's
  /// method. Stopping short can only understate it.
  [[nodiscard]] double deviance(double excess, double deviation) const {
    Eigen::ArrayXd values(entries_.size());
    Eigen::ArrayXd counts(entries_.size());
    for (Index i = 0; i < values.size(); ++i) {
      const Row& row = node_->rows[entries_[i].row];
      counts(i) = row.count;
      values(i) = (row.value - row.weight * node_->means[0]) / (row.count * deviation);
    }
    const double share = fraction();
    const double information = node_->size.count * share * (1 - share);
    const double null =
        part_.count * std::log(share) + (node_->size.count - part_.count) * std::log1p(-share);
    const Eigen::Array2d observed(part_.count, excess);
    Eigen::Array2d point(std::log(share / (1 - share)), 0);
    Eigen::Array2d step(0, excess / information);
    Eigen::ArrayXd logits;
    Eigen::ArrayXd odds;
    double best = null;
    for (int iteration = 0; iteration < 40; ++iteration) {
      const Eigen::Array2d trial = point + step;
      logits = trial(0) + trial(1) * values;
      odds = (-logits.abs()).exp();
      const double fit = (trial * observed).sum() - (counts * (logits.max(0.0) + (1 + odds).log())).sum();
      if (!(fit > best)) {
        step /= 4;
        continue;
      }
      best = fit;
      point = trial;
      Eigen::Array2d slope = observed;
      Eigen::Array3d curve = Eigen::Array3d::Zero();
      for (Index i = 0; i < values.size(); ++i) {
        const double larger = 1 / (1 + odds(i));
        const double chance = 0.5 + std::copysign(larger - 0.5, logits(i));
        slope -= counts(i) * chance * Eigen::Array2d(1, values(i));
        curve += counts(i) * odds(i) * larger * larger * Eigen::Array3d(1, values(i), values(i) * values(i));
      }
      step << curve(2) * slope(0) - curve(1) * slope(1), curve(0) * slope(1) - curve(1) * slope(0);
      step /= curve(0) * curve(2) - curve(1) * curve(1);
      if (!((step * slope).sum() > 1e-4 * (best - null))) break;
    }
    return 2 * (best - null);
  }

  /// Both statistics of the table of sides by classes, over the largest design effect of a class.
  [[nodiscard]] double classes_pvalue(const Split& split) const {
    const auto [weight, count] = node_->size;
    double pearson = 0;
    double ratio = 0;
    double variance = 0;
    double df = -1;
    for (Index k = 0; k < node_->dimensions(); ++k) {
      const double share = node_->means[k];
      if (share <= 0) continue;
      ++df;
      for (const auto& [found, side] :
           {std::pair(sums_[k], part_.weight), std::pair(share * weight - sums_[k], weight - part_.weight)}) {
        const double expected = share * side;
        pearson += (found - expected) * (found - expected) / expected;
        if (found > 0) ratio += 2 * found * std::log(found / expected);
      }
      variance = std::max(variance, squares_[k] * (1 - share) / share +
                                        (squared_weights_ - squares_[k]) * share / (1 - share));
    }
    const double statistic = std::min(pearson * (count - 1) / count, ratio) * weight / variance;
    return searched_tail(statistic / inflation_, df, split);
  }

  const Segment* node_;
  Entries entries_;
  const std::vector<char>* second_;
  bool measured_;
  Size part_;
  std::vector<double> sums_, squares_;
  double squared_weights_ = 0, inflation_ = 1;
};
}  // namespace inercia::segmentation
