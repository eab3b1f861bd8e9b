// The bootstrap of numeric rows, for any method that depends on them through their means and covariances.
#pragma once
#include <memory>
#include <vector>

#include "inercia/linalg/row_reduction.hpp"
#include "inercia/resample/replicate_weights.hpp"

namespace inercia {
struct LaneMoments {
  const LaneMatrix* counts;  // One row: how often each unit of the design was drawn.
  Lanes total;               // Of the weights.
  LaneMatrix means;          // One row.
  LaneMatrix covariances;    // Both triangles, with the total as divisor.
};

/// Means are taken off after the products, so the data should be centred already. Whiten them as well where
/// the covariances will be inverted.
class ResampledMoments {
 public:
  /// `data` and `design` must outlive the scheme.
  ResampledMoments(const Matrix& data, const SurveyDesign& design, Pacer& pacer)
      : data_(&data),
        design_(&design),
        size_(data.cols() + 1),
        units_(design, pacer),
        masses_(std::make_shared<const Vector>(design.drawn_masses())),
        panels_(tabulate(pacer)),
        sums_(kLanes, kTileWidth),
        products_(1, round_up(product_count(), kTileWidth)),
        reducer_(1, panels_->empty() ? data.cols() : 0),
        moments_{nullptr, {}, {1, data.cols()}, {data.cols(), data.cols()}} {}

  [[nodiscard]] Count cost() const { return data_->rows() * (4 + product_count() / 4) / 4 + 1; }

  const LaneMoments& draw(const Batch& batch, Pacer& pacer) {
    const LaneMatrix& counts = units_.draw(batch, pacer);
    moments_.counts = &counts;
    panels_->empty() ? sum_rows(counts, pacer) : sum_units(counts, pacer);
    const auto product = [&](Index i, Index j) { return products_(0, i * (i + 1) / 2 + j); };
    moments_.total = product(0, 0);
    const Lanes inverse = 1 / moments_.total;
    Lanes* means = moments_.means.row(0);
    for (Index i = 0; i + 1 < size_; ++i) {
      means[i] = product(i + 1, 0) * inverse;
      for (Index j = 0; j <= i; ++j) {
        moments_.covariances(i, j) = moments_.covariances(j, i) =
            product(i + 1, j + 1) * inverse - means[i] * means[j];
      }
    }
    return moments_;
  }

 private:
  static constexpr Index kMostTabulated = 1 << 21;  // Past the cache, multiplying again is quicker.
  static constexpr Index kRows = kLanes;

  [[nodiscard]] Index product_count() const { return size_ * (size_ + 1) / 2; }

  /// Each unit's weighted products of (1, x), in panels a tile wide; or none, if they are too many.
  [[nodiscard]] std::shared_ptr<const std::vector<LaneMatrix>> tabulate(Pacer& pacer) const {
    const Index units = design_->copies.size();
    auto panels = std::make_shared<std::vector<LaneMatrix>>();
    if (units * product_count() > std::max(kMostTabulated, 2 * data_->size())) return panels;
    for (Index k = 0; k < product_count(); k += kTileWidth) panels->emplace_back(units, kTileVectors);
    Vector row = Vector::Ones(size_);
    for (Index r = 0; r < data_->rows(); ++r) {
      row.tail(size_ - 1) = data_->row(r);
      for (Index i = 0, k = 0; i < size_; ++i) {
        for (Index j = 0; j <= i; ++j, ++k) {
          (*panels)[k / kTileWidth](design_->unit_of_row(r), k % kTileWidth / kLanes)[k % kLanes] +=
              (*masses_)(r)*row(i) * row(j);
        }
      }
      pacer.spend(4 * product_count());
    }
    return panels;
  }

  void sum_units(const LaneMatrix& counts, Pacer& pacer) {
    const Window<const double> by_lane{reinterpret_cast<const double*>(counts.row(0)), kLanes, counts.cols(),
                                       1, kLanes};
    Index first = 0;
    for (const LaneMatrix& panel : *panels_) {
      const Index width = std::min(kTileWidth, product_count() - first);
      sums_.matrix().setZero();
      add_product<kRows>(by_lane,
                         {reinterpret_cast<const double*>(panel.row(0)), panel.rows(), width, kTileWidth, 1},
                         sums_, Part::kWhole, [&] { pacer.spend(kTileWidth * panel.rows()); });
      for (Index lane = 0; lane < kLanes; ++lane) {
        for (Index k = 0; k < width; ++k) products_(0, first + k)[lane] = sums_.row(lane)[k];
      }
      first += width;
    }
  }

  void sum_rows(const LaneMatrix& counts, Pacer& pacer) {
    const Columns columns(*data_);
    const Matrix centre = Matrix::Zero(1, data_->cols());
    weights_.resize(data_->rows());
    PaddedMatrix& sum = reducer_.result(0);
    for (Index lane = 0; lane < kLanes; ++lane) {
      for (Index r = 0; r < weights_.size(); ++r)
        weights_(r) = (*masses_)(r)*counts(0, design_->unit_of_row(r))[lane];
      sum.matrix().setZero();
      reducer_.add({&columns, {weights_.data(), weights_.size(), 1, 1, 1}, nullptr, &centre}, 0,
                   data_->rows(), pacer);
      for (Index i = 0, k = 0; i < size_; ++i) {
        for (Index j = 0; j <= i; ++j, ++k) products_(0, k)[lane] = sum.row(i)[j];
      }
    }
  }

  const Matrix* data_;
  const SurveyDesign* design_;
  Index size_;
  UnitCounts units_;
  std::shared_ptr<const Vector> masses_;
  std::shared_ptr<const std::vector<LaneMatrix>> panels_;
  PaddedMatrix sums_;
  LaneMatrix products_;  // The lower triangle, row by row.
  RowReducer<CrossProducts> reducer_;
  Vector weights_;
  LaneMoments moments_;
};

/// A measure of `LaneMoments`: the total, the means, and the lower triangle of the covariances by rows.
class MomentValues {
 public:
  explicit MomentValues(Index variables) : values_(1, (variables + 1) * (variables + 2) / 2) {}

  [[nodiscard]] Index size() const { return values_.cols(); }

  std::span<const Lanes> evaluate(const LaneMoments& moments, Pacer& /*pacer*/) {
    values_(0, 0) = moments.total;
    Lanes* out = std::copy_n(moments.means.row(0), moments.means.cols(), values_.row(0) + 1);
    for (Index i = 0; i < moments.means.cols(); ++i)
      out = std::copy_n(moments.covariances.row(i), i + 1, out);
    return {values_.row(0), static_cast<std::size_t>(size())};
  }

 private:
  LaneMatrix values_;
};
}  // namespace inercia
