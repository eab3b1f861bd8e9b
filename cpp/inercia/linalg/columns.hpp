// Numeric data where the user keeps them: an array in either order, or the separate columns of a frame.
// Kernels read a block of rows at a time, centred, into the first-level cache.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "inercia/linalg/tile_product.hpp"

namespace inercia {
inline constexpr Index kBlockRows = 48;

struct Column {
  enum class Type : std::uint8_t { kDouble, kFloat, kInteger };

  const char* start;
  Index stride;  // In bytes.
  Type type;
};

class Columns {
 public:
  /// The data must outlive this view.
  Columns(Index rows, const std::vector<Column>& columns) : rows_(rows), cols_(std::ssize(columns)) {
    for (Index j = 0; j < cols_; ++j) {
      const Column& column = columns[j];
      if (!runs_.empty() && runs_.back().continues_with(column)) {
        ++runs_.back().count;
      } else {
        runs_.push_back({column, j, 1});
      }
    }
  }

  explicit Columns(const Matrix& matrix) : rows_(matrix.rows()), cols_(matrix.cols()) {
    const auto* start = reinterpret_cast<const char*>(matrix.data());
    runs_.push_back({{start, cols_ * kDouble, Column::Type::kDouble}, 0, cols_});
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

  /// Writes `count` rows from `first` on, less `centre`, in rows that start `stride` apart.
  void read(Index first, Index count, const double* centre, double* out, Index stride) const {
    for (const Run& run : runs_) {
      const Column from{run.first.start + first * run.first.stride, run.first.stride, run.first.type};
      const Window<double> to{out + run.position, count, run.count, stride, 1};
      if (from.type == Column::Type::kDouble) subtract<double>(from, centre + run.position, to);
      if (from.type == Column::Type::kFloat) subtract<float>(from, centre + run.position, to);
      if (from.type == Column::Type::kInteger) subtract<std::int64_t>(from, centre + run.position, to);
    }
  }

  /// As `read`, but each column goes into a row of `out`.
  void read_turned(Index first, Index count, const double* centre, PaddedMatrix& out) const {
    for (const Run& run : runs_) {
      const Column from{run.first.start + first * run.first.stride, run.first.stride, run.first.type};
      const Window<double> to{out.row(run.position), run.count, count, out.stride(), 1};
      if (from.type == Column::Type::kDouble) turn<double>(from, centre + run.position, to);
      if (from.type == Column::Type::kFloat) turn<float>(from, centre + run.position, to);
      if (from.type == Column::Type::kInteger) turn<std::int64_t>(from, centre + run.position, to);
    }
  }

  /// Fetches the next block a little at a time, so that memory is read while this block is multiplied.
  class Ahead {
   public:
    explicit Ahead(const Columns& data) : data_(&data) {}

    /// Starts on the block at `first`, to be fetched in about `steps` steps.
    void aim(Index first, Index steps) {
      first_ = first;
      run_ = first + kBlockRows <= data_->rows_ ? 0 : std::ssize(data_->runs_);
      next_ = end_ = nullptr;
      lines_ = (kBlockRows * data_->cols_ / 8 + std::ssize(data_->runs_)) / steps + 1;
    }

    void step() {
      for (Index line = 0; line < lines_; ++line, next_ += kLine) {
        while (next_ >= end_) {
          if (run_ == std::ssize(data_->runs_)) return;
          const Run& run = data_->runs_[run_++];
          if (run.first.stride > 2 * kDouble * run.count) continue;
          next_ = run.first.start + first_ * run.first.stride;
          end_ = next_ + kBlockRows * run.first.stride;
        }
        __builtin_prefetch(next_, 0, 2);
      }
    }

   private:
    static constexpr Index kLine = 64;

    const Columns* data_;
    Index first_ = 0, run_ = 0, lines_ = 0;
    const char *next_ = nullptr, *end_ = nullptr;
  };

 private:
  static constexpr Index kDouble = sizeof(double);

  /// Columns that lie side by side in each row.
  struct Run {
    Column first;
    Index position, count;

    [[nodiscard]] bool continues_with(const Column& next) const {
      const Index size = first.type == Column::Type::kFloat ? 4 : 8;
      return next.type == first.type && next.stride == first.stride &&
             std::bit_cast<Index>(next.start) - std::bit_cast<Index>(first.start) == count * size;
    }
  };

  template <class Scalar>
  static double cell(const char* address) {
    Scalar value;
    std::memcpy(&value, address, sizeof value);
    return static_cast<double>(value);
  }

  template <class Scalar>
  static Lanes cells(const char* address) {
    Lanes values{};
    for (Index lane = 0; lane < kLanes; ++lane) values[lane] = cell<Scalar>(address + lane * sizeof(Scalar));
    return values;
  }

  template <class Scalar>
  static void turn(Column from, const double* __restrict centre, Window<double> to) {
    constexpr Index kSize = sizeof(Scalar);
    Index i = 0;
    for (; from.stride == kSize && to.rows == 1 && i + kLanes <= to.cols; i += kLanes) {
      __builtin_prefetch(from.start + (i + 2 * kBlockRows) * kSize);
      store(&to(0, i), cells<Scalar>(from.start + i * kSize) - *centre);
    }
    for (; to.rows >= kLanes && i + kLanes <= to.cols; i += kLanes) {
      for (Index start = 0; start < to.rows; start += kLanes) {
        const Index j = std::min(start, to.rows - kLanes);  // The last square overlaps the one before.
        std::array<Lanes, kLanes> square;
#pragma GCC unroll 8
        for (Index r = 0; r < kLanes; ++r) {
          const char* row = from.start + (i + r) * from.stride + j * kSize;
          __builtin_prefetch(row + kBlockRows * from.stride, 0, 2);
          square[r] = cells<Scalar>(row) - load(centre + j);
        }
        transpose(square);
#pragma GCC unroll 8
        for (Index r = 0; r < kLanes; ++r) store(&to(j + r, i), square[r]);
      }
    }
    for (Index j = 0; j < to.rows; ++j) {
      for (Index r = i; r < to.cols; ++r)
        to(j, r) = cell<Scalar>(from.start + r * from.stride + j * kSize) - centre[j];
    }
  }

  template <class Scalar>
  static void subtract(Column from, const double* __restrict centre, Window<double> to) {
    if (to.cols == 1) {
#pragma GCC unroll 4
      for (Index i = 0; i < to.rows; ++i) to(i, 0) = cell<Scalar>(from.start + i * from.stride) - *centre;
      return;
    }
    for (Index i = 0; i < to.rows; ++i, from.start += from.stride) {
      double* __restrict row = &to(i, 0);
      for (Index j = 0; j < to.cols; ++j) row[j] = cell<Scalar>(from.start + j * sizeof(Scalar)) - centre[j];
    }
  }

  Index rows_, cols_;
  std::vector<Run> runs_;
};
}  // namespace inercia
