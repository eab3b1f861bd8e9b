// An exact multinomial sampler, by the cheapest of three methods:
//   items      n draws from one alias table, when there are few items for the cells;
//   Poisson    each cell from an alias table of its Poisson law, with means that add up to a little less than
//              n. Given their total, such cells are multinomial. Start again if it exceeds n, and otherwise
//              add the missing items one by one;
//   splitting  binomial draws down a binary tree of the cells, when the alias tables would be too large.
// The choice depends on the law alone, so a replicate does not depend on how many are drawn.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "inercia/base/errors.hpp"
#include "inercia/base/types.hpp"
#include "inercia/base/watch.hpp"
#include "inercia/random/alias.hpp"
#include "inercia/random/discrete.hpp"

namespace inercia {
class Multinomial {
 public:
  enum class Method : std::uint8_t { kCheapest, kItems, kPoisson, kSplitting };
  static constexpr double kBucketBudget = 1 << 22;

  /// `total` items over cells with chances proportional to `weights`.
  Multinomial(Count total, VectorView weights, Pacer& pacer, Method method = Method::kCheapest,
              double bucket_budget = kBucketBudget)
      : total_(total), cells_(weights.size()) {
    require(total >= 0 && total <= kMaxTotal, "the total count must be between 0 and 1e15");
    require(cells_ > 0 && cells_ < (1 << 30), "need between 1 and 2^30 cells");
    const double weight = weights.sum();
    require(weights.minCoeff() >= 0 && weight > 0 && std::isfinite(weight),
            "weights must be finite and non-negative, and not all zero");
    const Vector chances = weights / weight;
    const Vector means = std::max(0.0, total - shortfall() * std::sqrt(total)) * chances;
    method_ = method == Method::kCheapest ? cheapest(means, bucket_budget) : method;
    require(method_ == Method::kSplitting || method == Method::kCheapest || total <= (1 << 24),
            "the total is too large for this method");
    if (method_ == Method::kSplitting) {
      prepare_splits(chances, pacer);
      return;
    }
    item_ = tables_.add(std::span(chances.data(), cells_), pacer);
    if (method_ == Method::kPoisson) prepare_poisson(means, pacer);
  }

  [[nodiscard]] Index cells() const { return cells_; }

  /// Writes `cells()` counts.
  void draw(Stream& stream, Count* counts, Pacer& pacer) const {
    if (method_ == Method::kItems) clear(counts, pacer);
    finish<1>(method_ == Method::kItems ? total_ : kUndrawn, stream, counts, pacer);
  }

  /// The same in each lane. The first attempt at Poisson cells is made in all at once, unless they are too
  /// few to gain.
  void draw(LaneStreams& streams, LaneCounts* counts, Pacer& pacer) const {
    if (method_ == Method::kItems) clear(counts, pacer);
    LaneCounts missing = (method_ == Method::kItems ? total_ : kUndrawn) + LaneCounts{};
    if (method_ == Method::kPoisson && kLanes > 2) missing = attempt(streams, counts, pacer);
    streams.for_each_lane([&](Index lane, Stream& stream) {
      finish<kLanes>(missing[lane], stream, reinterpret_cast<Count*>(counts) + lane, pacer);
    });
  }

 private:
  static constexpr double kSplitCost = 16;        // A binomial draw, in alias draws.
  static constexpr double kLargestMean = 4.29e9;  // All the counts of its table fit in 32 bits.
  static constexpr double kNegligible = 0x1p-66;
  static constexpr Count kItemsBetweenChecks = 1 << 18;
  static constexpr Count kUndrawn = -1;

  struct PoissonLaw {
    AliasTables::Table table;
    HalfWord least;
  };

  /// Moves a binomial share of the items in cell `from` to cell `to`.
  struct Split {
    Index from, to;
    double chance;  // Of the less likely side.
    bool chance_is_to_move;
  };

  /// Expected alias draws, with the means z standard deviations short: restarts, then the missing items.
  [[nodiscard]] double poisson_cost(double z) const {
    const double accepted = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    return cells_ / accepted + std::sqrt(total_) * (z + density / accepted);
  }

  [[nodiscard]] double shortfall() const {
    return std::ranges::min({0.0, 0.5, 1.0, 1.5, 2.0, 2.5}, {}, [this](double z) { return poisson_cost(z); });
  }

  [[nodiscard]] Method cheapest(const Vector& means, double bucket_budget) const {
    const double by_items = total_;
    const double by_splitting = kSplitCost * cells_;
    if (poisson_cost(shortfall()) < std::min(by_items, by_splitting) && tables_fit(means, bucket_budget)) {
      return Method::kPoisson;
    }
    return by_items < by_splitting ? Method::kItems : Method::kSplitting;
  }

  /// Cells with the same mean share a table, which spans about 19 standard deviations before it is padded.
  static bool tables_fit(const Vector& means, double bucket_budget) {
    std::unordered_set<double> seen;
    for (const double mean : means) {
      if (seen.insert(mean).second) bucket_budget -= 1.5 * (19 * std::sqrt(mean) + 8);
      if (bucket_budget < 0 || mean > kLargestMean) return false;
    }
    return true;
  }

  void prepare_poisson(const Vector& means, Pacer& pacer) {
    std::unordered_map<double, PoissonLaw> by_mean;
    for (Index cell = 0; cell < cells_ + cells_ % 2; ++cell) {
      const double mean = means(std::min(cell, cells_ - 1));  // An odd cell out is paired with itself.
      const auto [law, fresh] = by_mean.try_emplace(mean);
      if (fresh) law->second = add_poisson_law(mean, pacer);
      laws_.offsets.push_back(law->second.table.offset);
      laws_.masks.push_back(law->second.table.mask);
      leasts_.push_back(law->second.least);
      pacer.spend(8);
    }
  }

  /// Tabulates the chances outward from the mode, until they are too small for a table to hold.
  PoissonLaw add_poisson_law(double mean, Pacer& pacer) {
    const auto mode = static_cast<HalfWord>(mean);
    std::vector<double> chances{1};
    HalfWord least = mode;
    for (; least > 0 && chances.back() > kNegligible; --least)
      chances.push_back(chances.back() * (least / mean));
    std::ranges::reverse(chances);
    for (HalfWord k = mode + 1; chances.back() > kNegligible; ++k)
      chances.push_back(chances.back() * (mean / k));
    return {tables_.add(chances, pacer), least};
  }

  template <class Counts>
  void clear(Counts* counts, Pacer& pacer) const {
    for (Index first = 0; first < cells_; first += kItemsBetweenChecks) {
      const Count cells = std::min(cells_ - first, kItemsBetweenChecks);
      std::fill_n(counts + first, cells, Counts{});
      pacer.spend(cells);
    }
  }

  /// Completes counts that are `missing` some items, or starts again if that is negative.
  template <Index kStride>
  void finish(Count missing, Stream& stream, Count* counts, Pacer& pacer) const {
    if (method_ == Method::kSplitting) return draw_splits<kStride>(stream, counts, pacer);
    while (missing < 0) missing = attempt<kStride>(stream, counts, pacer);
    for (; missing > 0; missing -= kItemsBetweenChecks) {
      const Count items = std::min(missing, kItemsBetweenChecks);
      stream.for_each_half_word(items, [this, counts, item = item_](Stream& local, Count, HalfWord bits) {
        ++counts[kStride * tables_.draw(item, bits, local)];
      });
      pacer.spend(items);
    }
  }

  /// Draws the Poisson cells, and returns by how much they fall short of the total.
  template <Index kStride>
  [[gnu::noinline]] Count attempt(Stream& stream, Count* counts, Pacer& pacer) const {
    Count missing = total_;
    stream.for_each_half_word(cells_, [&](Stream& local, Count cell, HalfWord bits) {
      const Count count = leasts_[cell] + tables_.draw({laws_.offsets[cell], laws_.masks[cell]}, bits, local);
      counts[kStride * cell] = count;
      missing -= count;
    });
    pacer.spend(cells_);
    return missing;
  }

  LaneCounts attempt(LaneStreams& streams, LaneCounts* counts, Pacer& pacer) const {
    const LaneStreams start = streams;
    LaneCounts missing = total_ + LaneCounts{};
    const auto keep = [&, cells = cells_, leasts = leasts_.data()](Index cell, LaneHalves outcomes) {
      const auto both = std::bit_cast<LaneWords>(outcomes + broadcast_pair(leasts + cell));
      missing -= counts[cell] = std::bit_cast<LaneCounts>(both & UINT32_MAX);
      if (cell + 1 < cells) missing -= counts[cell + 1] = std::bit_cast<LaneCounts>(both >> 32);
    };
    if (tables_.draw_pairs(laws_, streams, pacer, keep)) return missing;
    streams = start;
    return kUndrawn + LaneCounts{};
  }

  /// Joins neighbours level by level. The draws of one level are independent, so the processor overlaps them.
  void prepare_splits(Vector chances, Pacer& pacer) {
    for (Index width = 1; width < cells_; width *= 2) {
      for (Index from = 0; from + width < cells_; from += 2 * width) {
        const double stay = chances(from);
        const double move = chances(from + width);
        chances(from) += move;
        splits_.push_back(
            {from, from + width, move > 0 ? std::min(stay, move) / (stay + move) : 0, move <= stay});
        pacer.spend(8);
      }
    }
    std::ranges::reverse(splits_);
  }

  template <Index kStride>
  void draw_splits(Stream& stream, Count* counts, Pacer& pacer) const {
    counts[0] = total_;
    for (const Split& split : splits_) {
      const Count items = counts[kStride * split.from];
      const Count drawn = binomial(items, split.chance, stream);
      counts[kStride * split.to] = split.chance_is_to_move ? drawn : items - drawn;
      counts[kStride * split.from] = items - counts[kStride * split.to];
      pacer.spend(16);
    }
  }

  Count total_;
  Index cells_;
  Method method_;
  AliasTables tables_;
  AliasTables::Table item_;
  AliasTables::Series laws_;
  std::vector<HalfWord> leasts_;
  std::vector<Split> splits_;
};
}  // namespace inercia
