// The spread of reweighted numeric rows, with any missing cells imputed again.
#pragma once
#include <optional>
#include <vector>

#include "inercia/factor/lane_components.hpp"
#include "inercia/resample/moment_scheme.hpp"

namespace inercia {
struct NumericSample {
  Matrix cells;  // Numbers are centred, and indicators are not. Missing cells hold starting values.
  SurveyDesign design;
  ColumnLayout layout;
  IndexVector gaps;  // The missing cells, by ascending position.
  Index imputed_axes, noise_axes;

  /// Of the matrix of a `LaneSpread`.
  [[nodiscard]] Index rows() const { return std::min(cells.rows(), cells.cols()); }
};

/// The lanes in which the imputation did not converge are `failed`.
struct SpreadDraw {
  LaneSpread spread;
  LaneMask failed;
};

/// Holds every cell in every lane, which wide data and imputation need.
class ReweightedCells {
 public:
  ReweightedCells(const NumericSample& sample, Pacer& pacer)
      : sample_(&sample),
        weights_(sample.design, pacer),
        cells_(sample.cells.rows(), columns()),
        root_(sample.cells.rows(), columns()),
        covariances_(sample.rows() < columns() ? 0 : columns(), columns()),
        shares_(sample.cells.rows()),
        means_(columns()),
        deviations_(columns()),
        scores_(sample.imputed_axes),
        model_(sample.layout, sample.rows(), sample.imputed_axes) {}

  SpreadDraw draw(const Batch& batch, Pacer& pacer) {
    // A replicate needs less precision than a fit: its own error is far larger.
    constexpr double kTolerance = 1e-4;
    constexpr int kIterations = 500;
    const Lanes* weights = weights_.draw(batch, pacer).row(0);
    Lanes total{};
    for (Index i = 0; i < cells_.rows(); ++i) total += weights[i];
    for (Index i = 0; i < cells_.rows(); ++i) shares_[i] = weights[i] / total;
    for (Index cell = 0; cell < sample_->cells.size(); ++cell)
      cells_.row(0)[cell] = broadcast(sample_->cells(cell));
    LaneSpread spread = measure(pacer);
    LaneMask open = sample_->gaps.size() > 0 ? ~LaneMask{} : LaneMask{};
    for (int iteration = 0; iteration < kIterations && any(open); ++iteration) {
      open &= impute(spread, open, pacer) > kTolerance;
      spread = measure(pacer);
    }
    return {spread, open};
  }

 private:
  [[nodiscard]] Index columns() const { return sample_->cells.cols(); }

  LaneSpread measure(Pacer& pacer) {
    std::ranges::fill(means_, Lanes{});
    for (Index i = 0; i < cells_.rows(); ++i)
      add_multiple(means_.data(), shares_[i], cells_.row(i), columns());
    for (Index i = 0; i < cells_.rows(); ++i) {
      const Lanes root = sqrt(shares_[i]);
      for (Index j = 0; j < columns(); ++j) root_(i, j) = root * (cells_(i, j) - means_[j]);
      pacer.spend(2 * columns());
    }
    if (covariances_.rows() == 0) return {means_.data(), &root_};
    const Window<Lanes> by_column = root_.all().transposed();
    multiply_rows(by_column, by_column, covariances_.all(), pacer, Part::kLower);
    for (Index i = 0; i < columns(); ++i) {
      for (Index j = 0; j < i; ++j) covariances_(j, i) = covariances_(i, j);
    }
    return {means_.data(), &covariances_};
  }

  /// Gives each missing cell of the `open` lanes what the shrunken axes predict. Returns the largest move,
  /// over the root of an average eigenvalue.
  Lanes impute(LaneSpread spread, LaneMask open, Pacer& pacer) {
    model_.decompose(spread, pacer);
    const LaneMatrix& vectors = model_.vectors(pacer);
    const std::vector<Lanes>& factors = model_.scaled().factors();
    Lanes noise = model_.trace();
    for (Index k = 0; k < vectors.rows(); ++k) noise -= model_.eigenvalue(k);
    noise /= static_cast<double>(sample_->noise_axes);
    std::vector<Lanes> shrinkage(vectors.rows());
    for (Index k = 0; k < vectors.rows(); ++k) {
      shrinkage[k] = max(model_.eigenvalue(k) - noise, Lanes{}) * inverse_or_zero(model_.eigenvalue(k));
    }
    Lanes largest{};
    Index row = -1;
    for (const Index cell : sample_->gaps) {
      if (cell >= (row + 1) * columns()) {
        row = cell / columns();
        for (Index j = 0; j < columns(); ++j) deviations_[j] = (cells_(row, j) - means_[j]) * factors[j];
        for (Index k = 0; k < vectors.rows(); ++k) {
          scores_[k] = shrinkage[k] * dot(deviations_.data(), vectors.row(k), columns());
        }
        pacer.spend(columns() * (1 + vectors.rows()));
      }
      const Index j = cell - row * columns();
      Lanes predicted{};
      for (Index k = 0; k < vectors.rows(); ++k)
        predicted = multiply_add(scores_[k], vectors(k, j), predicted);
      largest = max(largest, select(shares_[row] > 0, abs(predicted - deviations_[j]), Lanes{}));
      cells_(row, j) = select(open, means_[j] + predicted * inverse_or_zero(factors[j]), cells_(row, j));
    }
    return largest * inverse_or_zero(sqrt(model_.trace() / static_cast<double>(columns())));
  }

  const NumericSample* sample_;
  ReplicateWeights weights_;
  LaneMatrix cells_, root_, covariances_;
  std::vector<Lanes> shares_, means_, deviations_, scores_;
  LaneComponents model_;
};

class ResampledSpread {
 public:
  /// `sample` must outlive the scheme.
  ResampledSpread(const NumericSample& sample, Pacer& pacer) : sample_(&sample) {
    if (sample.gaps.size() > 0 || sample.rows() < sample.cells.cols()) {
      cells_.emplace(sample, pacer);
    } else {
      moments_.emplace(sample.cells, sample.design, pacer);
    }
  }

  [[nodiscard]] Count cost() const {
    return moments_ ? moments_->cost() : sample_->cells.size() * sample_->rows();
  }

  SpreadDraw draw(const Batch& batch, Pacer& pacer) {
    if (!moments_) return cells_->draw(batch, pacer);  // NOLINT(bugprone-unchecked-optional-access)
    const LaneMoments& moments = moments_->draw(batch, pacer);
    return {{moments.means.row(0), &moments.covariances}, LaneMask{}};
  }

 private:
  const NumericSample* sample_;
  std::optional<ResampledMoments> moments_;
  std::optional<ReweightedCells> cells_;
};
}  // namespace inercia
