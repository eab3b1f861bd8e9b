// Schemes that draw one sparse table for each lane, in memory proportional to its cells or its items.
//   sampler.cost()
//   sampler.draw(stream, table, pacer)    fills an empty table, row by row
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "inercia/linalg/sparse_matrix.hpp"
#include "inercia/random/shuffle.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
class SparseTable {
 public:
  void clear(Index width) {
    width_ = width;
    starts_.assign(1, 0);
    columns_.clear();
    values_.clear();
  }

  void append(Index column, double value) {
    if (value == 0) return;
    columns_.push_back(static_cast<std::int32_t>(column));
    values_.push_back(value);
  }

  void end_row() { starts_.push_back(std::ssize(values_)); }

  /// Takes the pattern of `source`, with the values that `value(row, column, place)` gives.
  template <class Value>
  void refill(const SparseRows& source, Pacer& pacer, const Value& value) {
    clear(source.cols());
    for (Index i = 0; i < source.rows(); ++i) {
      for (Count at = source.starts[i]; at < source.starts[i + 1]; ++at) {
        append(source.columns[at], value(i, Index{source.columns[at]}, at));
      }
      end_row();
      pacer.spend(1 + source.starts[i + 1] - source.starts[i]);
    }
  }

  /// Counts `items`, which are column numbers sorted by row: row i ends at ends[i].
  void tabulate(std::span<const std::int32_t> items, std::span<const Count> ends, Index width, Pacer& pacer) {
    clear(width);
    std::vector<double> counts(width);
    Count begin = 0;
    for (const Count end : ends) {
      const auto row = items.subspan(begin, end - begin);
      for (const std::int32_t column : row) ++counts[column];
      for (const std::int32_t column : row) append(column, std::exchange(counts[column], 0));
      end_row();
      pacer.spend(1 + end - std::exchange(begin, end));
    }
  }

  [[nodiscard]] SparseRows view() const { return {starts_, columns_, values_, width_}; }

 private:
  Index width_ = 0;
  std::vector<Count> starts_;
  std::vector<std::int32_t> columns_;
  std::vector<double> values_;
};

/// A table for each active lane.
using SparseDraw = std::span<const SparseTable>;

template <class Sampler>
class SparseTables {
 public:
  explicit SparseTables(Sampler sampler) : sampler_(std::move(sampler)) {}

  [[nodiscard]] Count cost() const { return 1 + 64 * sampler_.cost(); }

  SparseDraw draw(const Batch& batch, Pacer& pacer) {
    for (Index lane = 0; lane < batch.active; ++lane) {
      Stream stream = batch.stream(lane);
      sampler_.draw(stream, tables_[lane], pacer);
    }
    return std::span(tables_).first(batch.active);
  }

 private:
  Sampler sampler_;
  std::array<SparseTable, kLanes> tables_;
};

/// The counts of a table, or its whole rows or columns, drawn with replacement.
class ResampledCells {
 public:
  ResampledCells(const SparseRows& source, Unit unit, Pacer& pacer)
      : source_(source), unit_(unit), law_(law(source, unit, pacer)), copies_(law_.law->cells()) {}

  [[nodiscard]] Count cost() const { return source_.size(); }

  void draw(Stream& stream, SparseTable& table, Pacer& pacer) {
    const Count* copies = copies_.data();
    law_.draw(stream, copies_.data(), pacer);
    table.refill(source_, pacer, [&](Index i, Index j, Count at) -> double {
      return unit_ == Unit::kCounts ? copies[at] : source_.values[at] * copies[unit_ == Unit::kRows ? i : j];
    });
  }

 private:
  static SharedMultinomial law(const SparseRows& source, Unit unit, Pacer& pacer) {
    if (unit != Unit::kCounts) {
      const Index lines = unit == Unit::kRows ? source.rows() : source.cols();
      return {lines, Vector::Ones(lines), pacer};
    }
    const Vector counts = Vector::Map(source.values.data(), source.size());
    require(counts.sum() <= kMaxTotal, "the total count must be at most 1e15");
    return {static_cast<Count>(counts.sum()), counts, pacer};
  }

  SparseRows source_;
  Unit unit_;
  SharedMultinomial law_;
  Scratch<Count> copies_;
};

/// Independence with both margins fixed: the items' columns are shuffled.
class ShuffledItems {
 public:
  ShuffledItems(IndexView row_totals, IndexView column_totals)
      : column_totals_(column_totals), ends_(row_totals.size()) {
    for (const IndexView& totals : {row_totals, column_totals}) {
      require(totals.size() > 0 && totals.minCoeff() >= 0 && totals.cast<double>().sum() <= INT32_MAX,
              "margins must be non-negative and add up to less than 2^31");
    }
    require(row_totals.sum() == column_totals.sum(), "both margins must add up to the same total");
    std::partial_sum(row_totals.begin(), row_totals.end(), ends_.begin());
  }

  [[nodiscard]] Count cost() const { return ends_.back(); }

  void draw(Stream& stream, SparseTable& table, Pacer& pacer) {
    items_.clear();
    for (std::int32_t j = 0; j < column_totals_.size(); ++j)
      items_.insert(items_.end(), column_totals_(j), j);
    shuffle(items_, stream, pacer);
    table.tabulate(items_, ends_, column_totals_.size(), pacer);
  }

 private:
  IndexVector column_totals_;
  std::vector<Count> ends_;
  std::vector<std::int32_t> items_;
};

/// A multinomial whose chances are the cells of L R', with negative ones set to 0. An item is proposed from
/// |L| |R|', a mixture of products that needs no cell of its own, and accepted in the ratio of the two.
class LowRankItems {
 public:
  /// The factors must outlive the sampler.
  LowRankItems(Count total, const Matrix& left, const Matrix& right, Pacer& pacer)
      : total_(total), left_(&left), right_(&right) {
    const Vector masses = left.cwiseAbs().colwise().sum().cwiseProduct(right.cwiseAbs().colwise().sum());
    require(masses.minCoeff() > 0 && left.colwise().sum().dot(right.colwise().sum()) > 1e-4 * masses.sum(),
            "the factors must have no column of zeros, and a product that is mostly positive");
    auto tables = std::make_shared<AliasTables>();
    const auto add = [&](const Vector& weights) {
      return tables->add(std::span(weights.data(), weights.size()), pacer);
    };
    term_ = add(masses);
    for (Index k = 0; k < masses.size(); ++k)
      laws_.emplace_back(add(left.col(k).cwiseAbs()), add(right.col(k).cwiseAbs()));
    tables_ = tables;
  }

  [[nodiscard]] Count cost() const { return total_; }

  void draw(Stream& stream, SparseTable& table, Pacer& pacer) {
    const auto pick = [&](AliasTables::Table law) {
      return static_cast<std::int32_t>(tables_->draw(law, static_cast<HalfWord>(stream.next()), stream));
    };
    cells_.clear();
    std::vector<Count> places(left_->rows() + 1);
    while (std::ssize(cells_) < total_) {
      const auto& [rows, columns] = laws_[pick(term_)];
      const std::int32_t i = pick(rows);
      const std::int32_t j = pick(columns);
      pacer.spend(16);
      if (!accepts(i, j, stream.uniform())) continue;
      cells_.emplace_back(i, j);
      ++places[i + 1];
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    items_.resize(total_);
    for (const auto& [i, j] : cells_) items_[places[i]++] = j;
    table.tabulate(items_, std::span(places).first(left_->rows()), right_->rows(), pacer);
  }

 private:
  [[nodiscard]] bool accepts(Index i, Index j, double uniform) const {
    double chance = 0;
    double bound = 0;
    for (Index k = 0; k < left_->cols(); ++k) {
      const double term = (*left_)(i, k) * (*right_)(j, k);
      chance += term;
      bound += std::abs(term);
    }
    return uniform * bound < chance;
  }

  Count total_;
  const Matrix *left_, *right_;
  std::shared_ptr<const AliasTables> tables_;
  AliasTables::Table term_;
  std::vector<std::pair<AliasTables::Table, AliasTables::Table>> laws_;
  std::vector<std::pair<std::int32_t, std::int32_t>> cells_;
  std::vector<std::int32_t> items_;
};

/// The stored cells, each with a random sign.
struct FlippedCells {
  SparseRows source;

  [[nodiscard]] Count cost() const { return source.size(); }

  void draw(Stream& stream, SparseTable& table, Pacer& pacer) const {
    table.refill(source, pacer, [&](Index /*row*/, Index /*column*/, Count at) {
      return std::bit_cast<double>(std::bit_cast<Word>(source.values[at]) ^ (stream.next() << 63));
    });
  }
};
}  // namespace inercia
