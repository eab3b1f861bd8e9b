#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "inercia/linalg/lane_svd.hpp"

namespace inercia {
/// Correspondence analysis of one table in each lane, with no more rows than columns.
///
/// Points are numbered rows first, then columns. A point with no counts has vanished: its residuals are
/// zero, so the rest is analysed as if it were not there.
class TableSpectrum {
 public:
  /// Finds `axes` eigenvalues, and reports the first `reported`.
  TableSpectrum(Index rows, Index cols, Index axes, Index reported)
      : totals_(rows + cols),
        scales_(rows + cols),
        roots_(rows + cols),
        residuals_(rows, cols),
        svd_(rows, axes),
        values_(reported + 1) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  /// The total inertia, then the leading eigenvalues.
  std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& pacer) {
    measure_margins(table, pacer);
    const Index rows = table.rows();
    const Index cols = table.cols();
    const Lanes* scales = scales_.data() + rows;
    const Lanes* roots = roots_.data() + rows;
    for (Index i = 0; i < rows; ++i) {
      const Lanes* counts = table.row(i);
      Lanes* residuals = residuals_.row(i);
      const Lanes scale = scales_[i] * inverse_total_;
      const Lanes root = -roots_[i];
      for (Index j = 0; j < cols; ++j)
        residuals[j] = multiply_add(counts[j] * scale, scales[j], root * roots[j]);
      pacer.spend(cols);
    }
    svd_.decompose(residuals_, pacer);
    values_[0] = svd_.total();
    for (Index k = 1; k < size(); ++k) values_[k] = svd_.eigenvalue(k - 1);
    return values_;
  }

  [[nodiscard]] const std::vector<Lanes>& totals() const { return totals_; }
  /// 1 / sqrt(mass) of each point, and 0 where it has vanished.
  [[nodiscard]] const std::vector<Lanes>& scales() const { return scales_; }
  [[nodiscard]] const LaneMatrix& residuals() const { return residuals_; }
  [[nodiscard]] LaneSvd& svd() { return svd_; }

 private:
  void measure_margins(const LaneMatrix& table, Pacer& pacer) {
    const Index cols = table.cols();
    Lanes* column_totals = totals_.data() + table.rows();
    std::fill_n(column_totals, cols, Lanes{});
    Lanes total{};
    for (Index i = 0; i < table.rows(); ++i) {
      const Lanes* counts = table.row(i);
      Lanes row_total{};
      for (Index j = 0; j < cols; ++j) {
        row_total += counts[j];
        column_totals[j] += counts[j];
      }
      total += totals_[i] = row_total;
      pacer.spend(cols);
    }
    inverse_total_ = inverse_or_zero(total);
    for (std::size_t point = 0; point < totals_.size(); ++point) {
      roots_[point] = sqrt(totals_[point] * inverse_total_);
      scales_[point] = inverse_or_zero(roots_[point]);
    }
  }

  std::vector<Lanes> totals_, scales_, roots_;
  Lanes inverse_total_{};
  LaneMatrix residuals_;
  LaneSvd svd_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
