// Independence between blocks of centred columns, by giving each block its own order of rows.
#pragma once
#include <map>
#include <memory>
#include <vector>

#include "inercia/linalg/tile_product.hpp"
#include "inercia/random/deal.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
struct ColumnBlocks {
  Matrix columns;  // One in each row.
  IndexVector ends;
  // No rows, or a number for each block and individual. Values move only among individuals who share it.
  MatrixOf<Index> patterns;

  [[nodiscard]] bool is_wide() const { return columns.rows() > columns.cols(); }
};

/// Draws the lower triangle of the cross-product of the columns or, if they are the more, of the individuals.
class ShuffledColumns {
 public:
  /// `blocks` must outlive the scheme.
  ShuffledColumns(const ColumnBlocks& blocks, Pacer& pacer)
      : blocks_(&blocks),
        order_(std::min(blocks.columns.rows(), blocks.columns.cols())),
        decks_(make_decks(blocks, pacer)),
        dealt_(blocks.columns.cols()),
        shuffled_(blocks.columns.rows(), blocks.columns.cols()),
        sums_(blocks.is_wide() ? order_ : 0, order_),
        parts_(blocks.is_wide() ? 0 : order_, order_),
        products_(order_, order_) {}

  [[nodiscard]] Index order() const { return order_; }
  [[nodiscard]] Count cost() const { return blocks_->columns.size() * (2 + order_ / 8); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    // Only the blocks' orders relative to each other matter, so the first stays as it is.
    shuffled_.matrix().topRows(blocks_->ends(0)) = blocks_->columns.topRows(blocks_->ends(0));
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      for (const Deck& deck : *decks_) shuffle(deck, stream, pacer);
      blocks_->is_wide() ? multiply_individuals(lane, pacer) : multiply_columns(lane, pacer);
    }
    return products_;
  }

 private:
  /// Individuals among whom some columns are dealt again. A whole single column lists none.
  struct Deck {
    Index begin, end;
    std::vector<std::int32_t> individuals;
  };

  static std::shared_ptr<const std::vector<Deck>> make_decks(const ColumnBlocks& blocks, Pacer& pacer) {
    auto decks = std::make_shared<std::vector<Deck>>();
    for (Index block = 1; block < blocks.ends.size(); ++block) {
      const Index begin = blocks.ends(block - 1);
      const Index end = blocks.ends(block);
      if (blocks.patterns.rows() == 0 && end == begin + 1) {
        decks->push_back({begin, end, {}});
        continue;
      }
      std::map<Index, std::vector<std::int32_t>> by_pattern;
      for (std::int32_t i = 0; i < blocks.columns.cols(); ++i) {
        by_pattern[blocks.patterns.rows() == 0 ? 0 : blocks.patterns(block, i)].push_back(i);
        pacer.spend(16);
      }
      for (auto& [pattern, individuals] : by_pattern) decks->push_back({begin, end, std::move(individuals)});
    }
    return decks;
  }

  void shuffle(const Deck& deck, Stream& stream, Pacer& pacer) {
    const Matrix& columns = blocks_->columns;
    if (deck.individuals.empty()) {
      deal(&columns(deck.begin, 0), shuffled_.row(deck.begin), columns.cols(), stream, pacer);
      return;
    }
    deal(deck.individuals.data(), dealt_.data(), deck.individuals.size(), stream, pacer);
    for (Index j = deck.begin; j < deck.end; ++j) {
      const double* from = &columns(j, 0);
      double* to = shuffled_.row(j);
      for (std::size_t i = 0; i < deck.individuals.size(); ++i) to[deck.individuals[i]] = from[dealt_[i]];
      pacer.spend(std::ssize(deck.individuals));
    }
  }

  /// Here the lanes hold neighbouring individuals, and are added up at the end.
  void multiply_columns(Index lane, Pacer& pacer) {
    const Window<const Lanes> columns{reinterpret_cast<const Lanes*>(shuffled_.row(0)), order_,
                                      (shuffled_.cols() + kLanes - 1) / kLanes, shuffled_.stride() / kLanes,
                                      1};
    multiply_rows(columns, columns, parts_.all(), pacer, Part::kLower);
    for (Index i = 0; i < order_; ++i) {
      for (Index j = 0; j <= i; ++j) products_(i, j)[lane] = sum(parts_(i, j));
    }
  }

  void multiply_individuals(Index lane, Pacer& pacer) {
    constexpr Index kDepth = 64;
    sums_.matrix().setZero();
    for (Index first = 0; first < shuffled_.rows(); first += kDepth) {
      const Window<const double> part{shuffled_.row(first), std::min(kDepth, shuffled_.rows() - first),
                                      order_, shuffled_.stride(), 1};
      add_product(part.transposed(), part, sums_, Part::kLower, [&] { pacer.spend(kDepth * kTileWidth); });
    }
    for (Index i = 0; i < order_; ++i) {
      for (Index j = 0; j <= i; ++j) products_(i, j)[lane] = sums_.row(i)[j];
    }
  }

  const ColumnBlocks* blocks_;
  Index order_;
  std::shared_ptr<const std::vector<Deck>> decks_;
  std::vector<std::int32_t> dealt_;
  PaddedMatrix shuffled_, sums_;
  LaneMatrix parts_, products_;
};
}  // namespace inercia
