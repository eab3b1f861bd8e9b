// The bootstrap of a small simple random sample of up to three variables. A row is kept as (a, b, c, a), so
// two reads of a register give all its products, and adding those up as it is drawn is quicker
// than counting the draws first. The draws are those of `ResampledMoments`.
#pragma once
#include <cstring>
#include <utility>

#include "inercia/resample/moment_scheme.hpp"

namespace inercia {
class DrawnRows {
 public:
  [[nodiscard]] static bool suits(const Matrix& data, const SurveyDesign& design) {
    return data.cols() < kWidth && design.stratum_ends.size() == 1 && design.copies.size() == data.rows() &&
           design.copies.sum() <= std::min(kMostRows, 4 * data.rows()) &&
           design.masses.minCoeff() == design.masses.maxCoeff();
  }

  DrawnRows(const Matrix& data, const SurveyDesign& design)
      : count_(design.copies.sum()),
        rows_(Matrix::Zero(count_ + 1, kWidth)),
        moments_{
            nullptr, broadcast(design.masses(0) * count_), {1, data.cols()}, {data.cols(), data.cols()}} {
    IndexVector row_of_unit = IndexVector::Zero(data.rows());
    for (Index i = 0; i < data.rows(); ++i) row_of_unit(design.unit_of_row(i)) = i;
    for (Index unit = 0, first = 0; unit < data.rows(); first += design.copies(unit++)) {
      rows_.block(first, 0, design.copies(unit), data.cols()).rowwise() = data.row(row_of_unit(unit));
    }
    rows_.col(kWidth - 1) = rows_.col(0);
  }

  [[nodiscard]] Count cost() const { return count_; }

  const LaneMoments& draw(const Batch& batch, Pacer& pacer) {
    const Index size = moments_.means.cols();
    const double share = 1 / (count_ - 1.0);
    for (Index lane = 0; lane < kLanes; ++lane) {
      Sums sums;
      add_draws(batch.stream(lane), sums);
      for (Index i = 0; i < size; ++i) {
        moments_.means(0, i)[lane] = share * sums.values[i];
        moments_.covariances(i, i)[lane] = share * sums.squares[i];
        if (const Index next = (i + 1) % (kWidth - 1); next < size) {
          moments_.covariances(i, next)[lane] = share * sums.with_next[i];
          moments_.covariances(next, i)[lane] = share * sums.with_next[i];
        }
      }
    }
    for (Index i = 0; i < size; ++i) {
      add_multiple(moments_.covariances.row(i), -moments_.means(0, i), moments_.means.row(0), size);
    }
    pacer.spend(kLanes * cost());
    return moments_;
  }

 private:
  static constexpr Index kWidth = 4;
  static constexpr Index kMostRows = 1 << 13;
  using Row = double __attribute__((vector_size(kWidth * sizeof(double))));
  struct Sums {
    Row values{}, squares{}, with_next{};
  };

  static void add_product(Row& sum, const Row& a, const Row& b) {
#ifdef __AVX2__
    sum = _mm256_fmadd_pd(a, b, sum);
#else
    sum += a * b;
#endif
  }

  [[gnu::flatten]] void add_draws(Stream stream, Sums& out) const {
    // Two sets of sums take turns, which hides the latency of the additions.
    Row values{};
    Row squares{};
    Row with_next{};
    Row other_values{};
    Row other_squares{};
    Row other_with_next{};
    for_each_uniform(stream, count_, count_ - 1, [&, cells = rows_.data()](Index i) {
      Row row;
      Row next;
      std::memcpy(&row, cells + kWidth * i, sizeof row);
      std::memcpy(&next, cells + kWidth * i + 1, sizeof next);
      values += row;
      add_product(squares, row, row);
      add_product(with_next, row, next);
      std::swap(values, other_values);
      std::swap(squares, other_squares);
      std::swap(with_next, other_with_next);
    });
    out = {values + other_values, squares + other_squares, with_next + other_with_next};
  }

  Index count_;
  Matrix rows_;  // With a spare one, into which the last row's second read reaches.
  LaneMoments moments_;
};
}  // namespace inercia
