// The bootstrap of a small simple random sample of up to three variables. A row and its 1 fill one register,
// so adding up its products as it is drawn takes half the time of counting the draws first. The draws are
// those of `ResampledMoments`.
#pragma once
#include <array>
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
      : rows_(Matrix::Ones(design.copies.sum(), kWidth)),
        moments_{nullptr,
                 broadcast(design.masses(0) * rows_.rows()),
                 {1, data.cols()},
                 {data.cols(), data.cols()}} {
    IndexVector row_of_unit = IndexVector::Zero(data.rows());
    for (Index i = 0; i < data.rows(); ++i) row_of_unit(design.unit_of_row(i)) = i;
    for (Index unit = 0, first = 0; unit < data.rows(); first += design.copies(unit++)) {
      rows_.block(first, 0, design.copies(unit), data.cols()).rowwise() = data.row(row_of_unit(unit));
    }
  }

  [[nodiscard]] Count cost() const { return rows_.rows(); }

  const LaneMoments& draw(const Batch& batch, Pacer& pacer) {
    const Index size = moments_.means.cols();
    const double share = 1 / (rows_.rows() - 1.0);
    for (Index lane = 0; lane < kLanes; ++lane) {
      Sums sums;
      add_draws(batch.stream(lane), sums);
      for (Index i = 0; i < size; ++i) {
        moments_.means(0, i)[lane] = share * sums[i][kWidth - 1];
        for (Index j = 0; j < size; ++j) moments_.covariances(i, j)[lane] = share * sums[i][j];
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
  using Sums = std::array<Row, kWidth - 1>;

  [[gnu::flatten]] void add_draws(Stream stream, Sums& out) const {
    // Two sets of sums take turns, which hides the latency of the additions.
    Sums sums{};
    Sums others{};
    for_each_uniform(stream, rows_.rows(), rows_.rows() - 1, [&, cells = rows_.data()](Index i) {
      Row row;
      std::memcpy(&row, cells + kWidth * i, sizeof row);
      for (Index k = 0; k + 1 < kWidth; ++k) {
        const Row sum = sums[k] + cells[kWidth * i + k] * row;
        sums[k] = others[k];
        others[k] = sum;
      }
    });
    for (Index k = 0; k + 1 < kWidth; ++k) out[k] = sums[k] + others[k];
  }

  Matrix rows_;
  LaneMoments moments_;
};
}  // namespace inercia
