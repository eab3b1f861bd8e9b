// A linear model of observed variables and factors: all = A all + disturbances, of covariance S.
// The total effects are E = (I - A)^-1, and the covariances of all the variables are C = E S E'.
#pragma once
#include <algorithm>
#include <vector>

#include "inercia/base/errors.hpp"
#include "inercia/linalg/lane_inverse.hpp"

namespace inercia {
/// An entry of A (the loading of `row` on `column`) or of S.
struct ModelCell {
  bool is_loading;
  Index row, column;
  Index parameter;  // Negative if the entry is fixed at `value`. Otherwise it is `value` times the parameter.
  double value;

  [[nodiscard]] bool is_free() const { return parameter >= 0; }
  [[nodiscard]] bool changes_sign_with(Index factor) const { return (row == factor) != (column == factor); }
};

/// Observed variables come first, and each factor after all that load on it.
struct ModelLayout {
  Index observed, factors, parameters;
  std::vector<ModelCell> cells;

  [[nodiscard]] Index variables() const { return observed + factors; }

  void check() const {
    require(observed > 0 && factors > 0 && parameters >= 0, "need variables and factors");
    for (const ModelCell& cell : cells) {
      require(std::min(cell.row, cell.column) >= 0 && std::max(cell.row, cell.column) < variables() &&
                  cell.parameter < parameters,
              "a cell's variable or parameter does not exist");
      require(!cell.is_loading || (cell.column >= observed && cell.row < cell.column),
              "a variable can load only on a later factor");
    }
  }
};

class PathModel {
 public:
  /// `layout` must outlive the model.
  explicit PathModel(const ModelLayout& layout)
      : layout_(&layout),
        size_(layout.variables()),
        values_(layout.cells.size()),
        disturbances_(size_, size_),
        effects_(size_, size_),
        covariances_(size_, size_),
        factors_(size_, size_) {
    for (Index factor = size_ - 1; factor >= layout.observed; --factor) {
      for (Index c = 0; c < std::ssize(values_); ++c) {
        if (layout.cells[c].is_loading && layout.cells[c].column == factor) loadings_.push_back(c);
      }
      if (can_reflect(factor)) reflectable_.insert(reflectable_.begin(), factor);
    }
  }

  void set(const Lanes* parameters, Pacer& pacer) {
    for (Index c = 0; c < std::ssize(values_); ++c) {
      const ModelCell& cell = layout_->cells[c];
      values_[c] = cell.is_free() ? cell.value * parameters[cell.parameter] : broadcast(cell.value);
      if (cell.is_loading) continue;
      disturbances_(cell.row, cell.column) = disturbances_(cell.column, cell.row) = values_[c];
    }
    std::copy_n(disturbances_.row(0), size_ * size_, covariances_.row(0));
    const Index first = layout_->observed;
    for (Index i = 0; i < size_; ++i) {
      std::fill_n(effects_.row(i) + first, layout_->factors, Lanes{});
      effects_(i, i) = broadcast(1);
    }
    for (const Index c : loadings_) {
      const ModelCell& cell = layout_->cells[c];
      add_multiple(effects_.row(cell.row) + first, values_[c], effects_.row(cell.column) + first,
                   layout_->factors);
      add_multiple(covariances_.row(cell.row), values_[c], covariances_.row(cell.column), size_);
      for (Index i = 0; i < size_; ++i)
        covariances_(i, cell.row) += values_[c] * covariances_(i, cell.column);
    }
    pacer.spend(size_ * (size_ + std::ssize(values_)));
  }

  /// Where the sign of a factor is arbitrary, takes the one whose loadings agree with `anchor`.
  void orient(Lanes* parameters, const Vector& anchor) const {
    std::vector<Lanes> turned(parameters, parameters + layout_->parameters);
    for (const Index factor : reflectable_) {
      Lanes agreement{};
      for (const ModelCell& cell : layout_->cells) {
        if (!cell.is_free() || !cell.is_loading || cell.column != factor) continue;
        agreement += anchor(cell.parameter) * parameters[cell.parameter];
      }
      for (const ModelCell& cell : layout_->cells) {
        if (!cell.is_free() || !cell.changes_sign_with(factor)) continue;
        turned[cell.parameter] =
            select(agreement < 0, -parameters[cell.parameter], parameters[cell.parameter]);
      }
      std::ranges::copy(turned, parameters);
    }
  }

  [[nodiscard]] const LaneMatrix& effects() const { return effects_; }
  [[nodiscard]] const LaneMatrix& covariances() const { return covariances_; }
  [[nodiscard]] Lanes value(Index c) const { return values_[c]; }

  /// A cell's value if every variable had unit variance. Covariances become correlations of disturbances.
  [[nodiscard]] Lanes standardized(Index c) const {
    const ModelCell& cell = layout_->cells[c];
    const Index i = cell.row;
    const Index j = cell.column;
    if (cell.is_loading) return values_[c] * sqrt(covariances_(j, j) / covariances_(i, i));
    if (i == j) return values_[c] / covariances_(i, i);
    return select(values_[c] == 0, Lanes{},
                  values_[c] / sqrt(abs(disturbances_(i, i) * disturbances_(j, j))));
  }

  /// The lanes in which S could be a covariance matrix.
  LaneMask proper(Pacer& pacer) { return factor_copy(disturbances_, 1e-9, factors_, pacer); }

 private:
  [[nodiscard]] bool can_reflect(Index factor) const {
    std::vector<bool> must_stay(layout_->parameters);
    for (const ModelCell& cell : layout_->cells) {
      if (cell.is_free() && !cell.changes_sign_with(factor)) must_stay[cell.parameter] = true;
    }
    return std::ranges::none_of(layout_->cells, [&](const ModelCell& cell) {
      return cell.changes_sign_with(factor) && (cell.is_free() ? must_stay[cell.parameter] : cell.value != 0);
    });
  }

  const ModelLayout* layout_;
  Index size_;
  std::vector<Index> loadings_;  // From the last factor to the first.
  std::vector<Index> reflectable_;
  std::vector<Lanes> values_;
  LaneMatrix disturbances_, effects_, covariances_, factors_;
};
}  // namespace inercia
