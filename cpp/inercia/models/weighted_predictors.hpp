// The predictors of a regression, centred and scaled under given row weights, without a copy.
//
// The shared matrix has the columns (1, x, y), or is any orthogonal transform of such rows, such as their
// triangle. Centring takes off the part along its first column.
#pragma once
#include <array>
#include <vector>

#include "inercia/models/model_values.hpp"

namespace inercia::components {
struct RegressionRows {
  MatrixView cells;
  Vector origins;  // What was taken off each column of x and y. It tells how much of them is rounding.
  Index predictors;
  bool scale;

  [[nodiscard]] Index responses() const { return cells.cols() - 1 - predictors; }
};

/// A sum of squares below this share of the raw one is rounding.
inline constexpr double kRounding = 1e-28;

template <class Value>
class Predictors {
 public:
  /// `data` must outlive this.
  explicit Predictors(const RegressionRows& data)
      : data_(&data), width_(data.cells.cols()), statistics_(4, width_), work_(1, width_) {}

  [[nodiscard]] Index rows() const { return data_->cells.rows(); }
  [[nodiscard]] Index cols() const { return data_->predictors; }
  /// These cover the columns of x, and then those of y.
  [[nodiscard]] const Value* means() const { return statistics_.row(0) + 1; }
  [[nodiscard]] const Value* squares() const { return statistics_.row(1) + 1; }
  [[nodiscard]] const Value* raw_squares() const { return statistics_.row(2) + 1; }
  /// They bring the sum of all the squares of x to 1, and are 0 for a constant column.
  [[nodiscard]] const Value* scales() const { return statistics_.row(3) + 1; }

  [[nodiscard]] Value centred(Index i, Index j) const {
    return data_->cells(i, j + 1) - data_->cells(i, 0) * means()[j];
  }

  void weigh(const Value* weights, Pacer& pacer) {
    Value* mean = statistics_.row(0);
    Value* square = statistics_.row(1);
    combine_rows(mean, width_, pacer, [&](Index i) { return weights[i] * data_->cells(i, 0); });
    const Value total = mean[0];
    for (Index j = 0; j < width_; ++j) mean[j] *= inverse_or_zero(total);
    sum_squares(weights, pacer);
    Value spread{};
    for (Index j = 1; j < width_; ++j) {
      const Value level = abs(mean[j]) + std::abs(data_->origins(j - 1));
      statistics_(2, j) = square[j] + total * level * level;
      square[j] = choose(square[j] > kRounding * statistics_(2, j), square[j], Value{});
      statistics_(3, j) = choose(square[j] > 0, data_->scale ? 1 / square[j] : constant<Value>(1), Value{});
      if (j <= cols()) spread += statistics_(3, j) * square[j];
    }
    for (Index j = 1; j <= cols(); ++j) statistics_(3, j) = sqrt(statistics_(3, j) * inverse_or_zero(spread));
  }

  /// scores = Z direction, for every row whatever its weight.
  void multiply(const Value* direction, Value* scores, Pacer& pacer) {
    Value* factors = work_.row(0);
    for (Index j = 0; j < cols(); ++j) factors[j + 1] = scales()[j] * direction[j];
    factors[0] = -dot(factors + 1, means(), cols());
    for_each_block(pacer, [&](Index first, const Lines& lines) {
      std::array<Value, kBlock> sums{};
      if constexpr (std::is_same_v<Value, double>) {
        for (Index r = 0; r < kBlock; ++r) sums[r] = dot(lines[r], factors, cols() + 1);
      } else {
        for (Index j = 0; j <= cols(); ++j) {
          const Value factor = factors[j];
#pragma GCC unroll 8
          for (Index r = 0; r < kBlock; ++r)
            sums[r] = multiply_add(constant<Value>(lines[r][j]), factor, sums[r]);
        }
      }
#pragma GCC unroll 8
      for (Index r = 0; r < kBlock; ++r) scores[std::min(first + r, rows() - 1)] = sums[r];
    });
  }

  /// direction = Z' v, where `entry(i)` gives v.
  template <class Entry>
  void multiply_transposed(Value* direction, Pacer& pacer, const Entry& entry) {
    Value* sums = work_.row(0);
    combine_rows(sums, cols() + 1, pacer, entry);
    for (Index j = 0; j < cols(); ++j) direction[j] = scales()[j] * (sums[j + 1] - means()[j] * sums[0]);
  }

 private:
  static constexpr Index kBlock = 8;
  using Lines = std::array<const double*, kBlock>;

  /// The last block repeats the last row.
  template <class Use>
  void for_each_block(Pacer& pacer, const Use& use) const {
    for (Index first = 0; first < rows(); first += kBlock) {
      Lines lines;
      for (Index r = 0; r < kBlock; ++r) lines[r] = data_->cells.row(std::min(first + r, rows() - 1)).data();
      use(first, lines);
      pacer.spend(kBlock * width_);
    }
  }

  template <class Entry>
  [[nodiscard]] std::array<Value, kBlock> gather(Index first, const Entry& entry) const {
    std::array<Value, kBlock> factors;
    for (Index r = 0; r < kBlock; ++r) factors[r] = first + r < rows() ? entry(first + r) : Value{};
    return factors;
  }

  template <class Entry>
  void combine_rows(Value* __restrict sums, Index count, Pacer& pacer, const Entry& entry) const {
    std::fill_n(sums, count, Value{});
    for_each_block(pacer, [&](Index first, const Lines& lines) {
      const std::array<Value, kBlock> factors = gather(first, entry);
      for (Index j = 0; j < count; ++j) {
        Value total = sums[j];
#pragma GCC unroll 8
        for (Index r = 0; r < kBlock; ++r)
          total = multiply_add(constant<Value>(lines[r][j]), factors[r], total);
        sums[j] = total;
      }
    });
  }

  void sum_squares(const Value* weights, Pacer& pacer) {
    const Value* mean = statistics_.row(0);
    Value* __restrict sums = statistics_.row(1);
    std::fill_n(sums, width_, Value{});
    for_each_block(pacer, [&](Index first, const Lines& lines) {
      const std::array<Value, kBlock> factors = gather(first, [&](Index i) { return weights[i]; });
      for (Index j = 1; j < width_; ++j) {
        Value total = sums[j];
        const Value shift = -mean[j];
#pragma GCC unroll 8
        for (Index r = 0; r < kBlock; ++r) {
          const Value deviation =
              multiply_add(constant<Value>(lines[r][0]), shift, constant<Value>(lines[r][j]));
          total = multiply_add(deviation * factors[r], deviation, total);
        }
        sums[j] = total;
      }
    });
  }

  const RegressionRows* data_;
  Index width_;
  Values<Value> statistics_, work_;
};
}  // namespace inercia::components
