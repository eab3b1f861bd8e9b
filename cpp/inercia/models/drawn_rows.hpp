// The bootstrap of a small simple random sample whose rows fit in a register. A row times itself, turned by
// 0, 1, 2... places, gives all its products, and adding those up as it is drawn is quicker than counting the
// draws first. The draws are those of `ResampledMoments`.
#pragma once
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "inercia/random/lane_digits.hpp"
#include "inercia/resample/moment_scheme.hpp"

namespace inercia {
class DrawnRows {
 public:
  [[nodiscard]] static bool suits(const Matrix& data, const SurveyDesign& design) {
    return data.cols() <= kMostVariables && design.stratum_ends.size() == 1 &&
           design.copies.size() == data.rows() &&
           design.copies.sum() <= std::min(kMostRows, 4 * data.rows()) &&
           design.masses.minCoeff() == design.masses.maxCoeff();
  }

  DrawnRows(const Matrix& data, const SurveyDesign& design)
      : count_(design.copies.sum()),
        cycle_(std::max(kFewestVariables, data.cols())),
        rows_(Matrix::Zero(count_ + 1, width(cycle_))),
        draws_(round_up(count_ - 1, kPackedDigits) / kPackedDigits),
        moments_{
            nullptr, broadcast(design.masses(0) * count_), {1, data.cols()}, {data.cols(), data.cols()}} {
    IndexVector row_of_unit = IndexVector::Zero(data.rows());
    for (Index i = 0; i < data.rows(); ++i) row_of_unit(design.unit_of_row(i)) = i;
    for (Index unit = 0, first = 0; unit < data.rows(); first += design.copies(unit++)) {
      rows_.block(first, 0, design.copies(unit), data.cols()).rowwise() = data.row(row_of_unit(unit));
    }
  }

  [[nodiscard]] Count cost() const { return count_; }

  const LaneMoments& draw(const Batch& batch, Pacer& pacer) {
    const Index size = moments_.means.cols();
    if (kPacked) draw_packed(batch.streams(), count_, count_ - 1, draws_.data());
    add_batch<kFewestVariables>(batch);
    for (Index i = 0; i < size; ++i) {
      add_multiple(moments_.covariances.row(i), -moments_.means(0, i), moments_.means.row(0), size);
    }
    pacer.spend(kLanes * cost());
    return moments_;
  }

 private:
  static constexpr Index kFewestVariables = 3;  // Fewer are padded with zeros.
  static constexpr Index kMostVariables = std::max(kLanes, kFewestVariables);
  static constexpr Index kMostRows = 1 << 13;
  static constexpr bool kPacked = kLanes > 2;  // Two lanes draw more slowly together than in turn.
  using ShortRow = double __attribute__((vector_size(4 * sizeof(double))));

  static constexpr Index width(Index cycle) { return cycle <= 4 ? 4 : kLanes; }

  template <Index kCycle>
  struct Sums {
    using Row = std::conditional_t<width(kCycle) == 4, ShortRow, Lanes>;
    static constexpr Index kTurns = kCycle / 2 + 1;

    Row values{};
    std::array<Row, kTurns> products{};  // Of each of `kCycle` variables with the one 0, 1, 2... places on.

    [[gnu::always_inline]] void add(const double* cells) {
      Row row;
      std::memcpy(&row, cells, sizeof row);
      if constexpr (kPacked) row = in_register(row);  // Or its turns could be read entry by entry.
      values += row;
      add_products(row, std::make_integer_sequence<Index, width(kCycle)>());
    }

    template <Index kTurn = 0, Index... kPlace>
    void add_products(const Row& row, std::integer_sequence<Index, kPlace...> places) {
      add_product(products[kTurn], row, Row{row[kPlace < kCycle ? (kPlace + kTurn) % kCycle : kPlace]...});
      if constexpr (kTurn + 1 < kTurns) add_products<kTurn + 1>(row, places);
    }
  };

  static void add_product(ShortRow& sum, const ShortRow& a, const ShortRow& b) {
#ifdef __AVX2__
    sum = _mm256_fmadd_pd(a, b, sum);
#else
    sum += a * b;
#endif
  }

  template <class Row>
  static void add_product(Row& sum, const Row& a, const Row& b) {
    sum = multiply_add(a, b, sum);
  }

  /// Sets the means, and the mean products.
  template <Index kCycle>
  void add_batch(const Batch& batch) {
    if constexpr (kCycle < kMostVariables) {
      if (kCycle < cycle_) return add_batch<kCycle + 1>(batch);
    }
    std::array<Sums<kCycle>, kLanes> by_lane;
    for (Index lane = 0; lane < kLanes; ++lane) add_draws(batch, lane, by_lane[lane]);
    const auto mean = [&, share = 1 / (count_ - 1.0)](const auto& entry) {
      Lanes sums{};
      for (Index lane = 0; lane < kLanes; ++lane) sums[lane] = entry(by_lane[lane]);
      return sums * share;
    };
    for (Index i = 0; i < moments_.means.cols(); ++i) {
      moments_.means(0, i) = mean([&](const auto& sums) { return sums.values[i]; });
      for (Index turn = 0; turn < Sums<kCycle>::kTurns; ++turn) {
        const Index j = (i + turn) % kCycle;
        if (j >= moments_.means.cols()) continue;
        moments_.covariances(i, j) = moments_.covariances(j, i) =
            mean([&](const auto& sums) { return sums.products[turn][i]; });
      }
    }
  }

  template <Index kCycle>
  [[gnu::flatten, gnu::noinline]] void add_draws(const Batch& batch, Index lane, Sums<kCycle>& out) const {
    // Several sets of sums take turns, which hides the latency of the additions.
    constexpr Index kSets = 4 * (Sums<kCycle>::kTurns + 1) < kRegisters ? 4 : 2;
    std::array<Sums<kCycle>, kSets> sets;
    const double* cells = rows_.data();
    if constexpr (kPacked) {
      for (const LaneWords& packed : draws_) {
#pragma GCC unroll 4
        for (Index k = 0; k < kPackedDigits; ++k) {
          sets[k % kSets].add(cells + width(kCycle) * static_cast<std::uint16_t>(packed[lane] >> (16 * k)));
        }
      }
    } else {
      Stream stream = batch.stream(lane);
      for_each_uniform(stream, count_, count_ - 1, [&](Index i) {
        sets[0].add(cells + width(kCycle) * i);
        std::swap(sets[0].values, sets[1].values);
        for (Index turn = 0; turn < Sums<kCycle>::kTurns; ++turn)
          std::swap(sets[0].products[turn], sets[1].products[turn]);
      });
    }
    Sums<kCycle> total;
#pragma GCC unroll 4
    for (const Sums<kCycle>& sums : sets) {
      total.values += sums.values;
      for (Index turn = 0; turn < Sums<kCycle>::kTurns; ++turn) total.products[turn] += sums.products[turn];
    }
    out = total;
  }

  Index count_, cycle_;
  Matrix rows_;  // The last is zero, for the padding of the draws.
  std::vector<LaneWords> draws_;
  LaneMoments moments_;
};
}  // namespace inercia
