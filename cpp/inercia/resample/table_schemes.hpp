// Schemes that draw one table in each lane.
#pragma once
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/random/fixed_margins.hpp"
#include "inercia/random/multinomial.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
/// What each replicate draws: counts, or whole lines, which then keep their profiles.
enum class Unit : std::uint8_t { kCounts, kRows, kColumns };

/// A multinomial law whose copies share their tables.
struct SharedMultinomial {
  std::shared_ptr<const Multinomial> law;

  SharedMultinomial(Count total, VectorView weights, Pacer& pacer,
                    Multinomial::Method method = Multinomial::Method::kCheapest)
      : law(std::make_shared<Multinomial>(total, weights, pacer, method)) {}

  void draw(auto& streams, auto* counts, Pacer& pacer) const { law->draw(streams, counts, pacer); }
};

/// Tables of counts, multinomial or with fixed margins.
class CountTables {
 public:
  using Sampler = std::variant<SharedMultinomial, FixedMargins>;

  CountTables(Index rows, Index cols, Sampler sampler)
      : sampler_(std::move(sampler)), counts_(rows * cols), table_(rows, cols) {}

  [[nodiscard]] Count cost() const { return table_.rows() * table_.cols(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const Index cells = cost();
    LaneStreams streams = batch.streams();
    LaneCounts* counts = counts_.data();
    std::visit([&](auto& sampler) { sampler.draw(streams, counts, pacer); }, sampler_);
    Lanes* table = table_.row(0);
    for (Index begin = 0; begin < cells; begin += kCellsBetweenChecks) {
      const Index end = std::min(begin + kCellsBetweenChecks, cells);
      for (Index cell = begin; cell < end; ++cell) table[cell] = as_doubles(counts[cell]);
      pacer.spend(kLanes * (end - begin));
    }
    return table_;
  }

 private:
  static constexpr Index kCellsBetweenChecks = 1 << 16;

  Sampler sampler_;
  Scratch<LaneCounts> counts_;
  LaneMatrix table_;
};

/// Whole rows or whole columns, drawn with replacement: a line drawn twice is doubled.
class WholeLines {
 public:
  /// `table` must outlive the scheme.
  WholeLines(const Matrix& table, bool by_rows, Pacer& pacer)
      : source_(&table),
        by_rows_(by_rows),
        copies_(1, lines(), SharedMultinomial(lines(), Vector::Ones(lines()), pacer)),
        table_(table.rows(), table.cols()) {}

  [[nodiscard]] Count cost() const { return source_->size(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const Lanes* copies = copies_.draw(batch, pacer).row(0);
    for (Index i = 0; i < table_.rows(); ++i) {
      for (Index j = 0; j < table_.cols(); ++j) table_(i, j) = (*source_)(i, j) * copies[by_rows_ ? i : j];
      pacer.spend(table_.cols());
    }
    return table_;
  }

 private:
  [[nodiscard]] Index lines() const { return by_rows_ ? source_->rows() : source_->cols(); }

  const Matrix* source_;
  bool by_rows_;
  CountTables copies_;
  LaneMatrix table_;
};

/// A matrix with the sign of each cell drawn at random, which keeps every cell's own variance.
class SignFlips {
 public:
  /// `matrix` must outlive the scheme.
  explicit SignFlips(const Matrix& matrix) : source_(&matrix), flipped_(matrix.rows(), matrix.cols()) {}

  [[nodiscard]] Count cost() const { return source_->size(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    LaneStreams streams = batch.streams();
    for (Index begin = 0; begin < cost(); begin += 64) {
      auto bits = std::bit_cast<LaneMask>(streams.next());
      for (Index cell = begin; cell < std::min(begin + 64, cost()); ++cell, bits <<= 1) {
        flipped_.row(0)[cell] =
            std::bit_cast<Lanes>((bits & INT64_MIN) ^ std::bit_cast<Count>((*source_)(cell)));
      }
      pacer.spend(64);
    }
    return flipped_;
  }

 private:
  const Matrix* source_;
  LaneMatrix flipped_;
};
}  // namespace inercia
