// The best division in two of the levels of a predictor, of which "missing" is one.
//
// For a number or two classes, the best of all divisions is a cut of the levels in order of their means.
// For more classes, or if that cut leaves a child too small, every division of up to kMostEnumerated levels
// is tried. Past that, the best cut in the order of each class's share is improved one level at a time.
#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "inercia/base/watch.hpp"
#include "inercia/models/segment.hpp"

namespace inercia::segmentation {
inline constexpr Index kMostEnumerated = 16;

class Groupings {
 public:
  Groupings(const Segment& node, Entries entries, Pacer& pacer)
      : node_(&node), pacer_(&pacer), width_(node.dimensions()), moved_(width_) {
    std::int32_t rank = -1;
    for (const Entry entry : entries) {
      if (std::exchange(rank, entry.rank) != entry.rank) {
        sizes_.emplace_back();
        sums_.resize(sums_.size() + width_);
      }
      const Row& row = node.rows[entry.row];
      sizes_.back().add(row.weight, row.count);
      sums_[sums_.size() - width_ + row.dimension] += row.value;
    }
    second_.resize(sizes_.size());
  }

  /// The first level is always in the first child.
  [[nodiscard]] Split best() {
    std::vector<Index> varying;
    for (Index k = 0; k < width_; ++k) {
      if (width_ == 1 || node_->means[k] > 0) varying.push_back(k);
    }
    const bool ordered = varying.size() <= 2;
    const double ceiling = ordered ? cut_in_order(varying[0]) : between_levels();
    const bool settled = ceiling <= best_.gain + node_->tie();
    if (!settled && levels() <= kMostEnumerated) {
      enumerate();
    } else if (!settled) {
      for (const Index k : varying) cut_in_order(k);
      improve();
      best_.ceiling = ceiling;
    }
    if (best_.gain > 0 && best_.second[0] != 0) {
      for (char& side : best_.second) side ^= 1;
    }
    return best_;
  }

 private:
  [[nodiscard]] Index levels() const { return std::ssize(sizes_); }

  [[nodiscard]] double between_levels() const {
    double inertia = 0;
    for (Index level = 0; level < levels(); ++level) {
      inertia += node_->pull(&sums_[level * width_], sizes_[level].weight, width_) / sizes_[level].weight;
    }
    return inertia;
  }

  void clear() {
    std::ranges::fill(second_, 0);
    std::ranges::fill(moved_, 0);
    part_ = {};
  }

  void move(Index level) {
    const double sign = (second_[level] ^= 1) != 0 ? 1 : -1;
    part_.add(sign * sizes_[level].weight, sign * sizes_[level].count);
    for (Index k = 0; k < width_; ++k) moved_[k] += sign * sums_[level * width_ + k];
  }

  [[nodiscard]] double gain() const { return node_->gain(moved_.data(), part_.weight, width_); }

  /// Takes the gain of the present division if it is the best yet. The caller records the division.
  bool is_better() {
    pacer_->spend(8 + width_);
    if (!node_->allows(part_) || gain() <= best_.gain + node_->tie()) return false;
    best_.gain = gain();
    return true;
  }

  /// Returns the largest gain of any cut, whatever the sizes of the children.
  double cut_in_order(Index dimension) {
    // Rounded, so that levels of equal means keep their order whatever the order of the rows.
    const double unit = 0x1p-36 * std::sqrt(node_->inertia / node_->size.weight);
    std::vector<std::pair<double, Index>> order;
    order.reserve(levels());
    for (Index level = 0; level < levels(); ++level) {
      order.emplace_back(std::round(sums_[level * width_ + dimension] / sizes_[level].weight / unit), level);
    }
    std::ranges::sort(order);
    clear();
    double largest = 0;
    Index chosen = 0;
    for (Index cut = 1; cut < levels(); ++cut) {
      move(order[cut - 1].second);
      if (node_->divides(part_)) largest = std::max(largest, gain());
      if (is_better()) chosen = cut;
    }
    if (chosen > 0) best_.second.assign(levels(), 0);
    for (Index i = 0; i < chosen; ++i) best_.second[order[i].second] = 1;
    return largest;
  }

  /// In the order of a Gray code, so that each division differs from the last by one level.
  void enumerate() {
    clear();
    for (unsigned step = 1; step < 1U << (levels() - 1); ++step) {
      move(1 + std::countr_zero(step));
      if (is_better()) best_.second = second_;
    }
  }

  void improve() {
    clear();
    for (Index level = 0; level < std::ssize(best_.second); ++level) {
      if (best_.second[level] != 0) move(level);
    }
    for (double before = 0; best_.gain > before;) {
      before = best_.gain;
      for (Index level = 0; level < levels(); ++level) {
        move(level);
        if (!is_better()) move(level);
      }
    }
    best_.second = second_;
  }

  const Segment* node_;
  Pacer* pacer_;
  Index width_;
  std::vector<Size> sizes_;
  std::vector<double> sums_;  // Level by level.
  // The present division: the side of each level, and the totals of the second side.
  std::vector<char> second_;
  std::vector<double> moved_;
  Size part_;
  Split best_;
};
}  // namespace inercia::segmentation
