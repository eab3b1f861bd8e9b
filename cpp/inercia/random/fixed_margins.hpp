// Exact random tables with both margins fixed, under independence, by the cheaper of two methods:
//   repair          each row is multinomial on the column shares. Columns that came out too full then give up
//                   items chosen at random, and the others take them at random. No step looks at an item's
//                   row, so the items end up dealt uniformly among columns of the right sizes, which is the
//                   law wanted. It moves about sqrt(n x columns) items, so put the short side in the rows;
//   hypergeometric  cell by cell, given the earlier cells, in a time that does not depend on the counts.
#pragma once
#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "inercia/random/discrete.hpp"
#include "inercia/random/multinomial.hpp"
#include "inercia/random/urn.hpp"

namespace inercia {
/// Copies share the prepared tables and own their scratch space: give each thread one.
class FixedMargins {
 public:
  enum class Method : std::uint8_t { kCheapest, kRepair, kHypergeometric };

  FixedMargins(IndexView row_totals, IndexView column_totals, Pacer& pacer, Method method = Method::kCheapest)
      : row_totals_(row_totals),
        column_totals_(column_totals),
        excess_(column_totals.size()),
        spare_(row_totals.size()),
        urn_(row_totals.size()) {
    for (const IndexVector& totals : {row_totals_, column_totals_}) {
      require(totals.size() > 0 && totals.minCoeff() >= 0 && totals.cast<double>().sum() <= kMaxTotal,
              "margins must be non-negative and add up to at most 1e15");
    }
    require(row_totals.sum() == column_totals.sum() && row_totals.sum() > 0,
            "both margins must add up to the same positive total");
    const bool fits_urn = row_totals.sum() <= INT32_MAX;
    require(fits_urn || method != Method::kRepair, "the total is too large for this method");
    if (method == Method::kRepair || (method == Method::kCheapest && fits_urn && repair_is_cheaper())) {
      const Vector shares = column_totals.cast<double>();
      auto laws = std::make_shared<std::vector<Multinomial>>();
      for (const Count total : row_totals) {
        laws->emplace_back(total, shares, pacer, Multinomial::Method::kCheapest,
                           Multinomial::kBucketBudget / row_totals.size());
      }
      row_laws_ = laws;
    }
  }

  /// Writes a table in each lane, row by row.
  void draw(LaneStreams& streams, LaneCounts* counts, Pacer& pacer) {
    if (row_laws_) {
      draw_and_repair(streams, counts, pacer);
      return;
    }
    streams.for_each_lane([&](Index lane, Stream& stream) {
      draw_cell_by_cell(stream, reinterpret_cast<Count*>(counts) + lane, pacer);
    });
  }

 private:
  /// Costs in processor cycles, roughly. They ignore the instruction set, so that all draw the same tables.
  [[nodiscard]] bool repair_is_cheaper() const {
    const double moves = 0.8 * column_totals_.cast<double>().cwiseSqrt().sum();
    const double rows = row_totals_.size();
    const double columns = column_totals_.size();
    return moves * (5 + rows / 8) + 60 * rows * columns < 300 * (rows - 1) * (columns - 1) + 1000;
  }

  void draw_and_repair(LaneStreams& streams, LaneCounts* counts, Pacer& pacer) {
    const Index columns = column_totals_.size();
    for (Index j = 0; j < columns; ++j) excess_[j] = LaneCounts{} - column_totals_(j);
    LaneCounts* row = counts;
    for (const Multinomial& law : *row_laws_) {
      law.draw(streams, row, pacer);
      for (Index j = 0; j < columns; ++j) excess_[j] += row[j];
      row += columns;
    }
    std::ranges::fill(spare_, LaneCounts{});
    for (Index j = 0; j < columns; ++j)
      urn_.move(excess_[j], {counts + j, columns}, {spare_.data(), 1}, streams, pacer);
    for (Index j = 0; j < columns; ++j)
      urn_.move(-excess_[j], {spare_.data(), 1}, {counts + j, columns}, streams, pacer);
  }

  void draw_cell_by_cell(Stream& stream, Count* counts, Pacer& pacer) const {
    IndexVector unfilled = column_totals_;
    for (Count wanted : row_totals_) {
      Count available = unfilled.sum();
      for (Index& column : unfilled) {
        const Count drawn = hypergeometric(available, column, wanted, stream);
        available -= column;
        column -= drawn;
        wanted -= drawn;
        *counts = drawn;
        counts += kLanes;
        pacer.spend(64);
      }
    }
  }

  IndexVector row_totals_, column_totals_;
  std::shared_ptr<const std::vector<Multinomial>> row_laws_;
  std::vector<LaneCounts> excess_, spare_;
  Urn urn_;
};
}  // namespace inercia
