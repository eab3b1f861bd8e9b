// A PCA, FAMD or MFA in each lane: a scale and a mass for each column, and then one decomposition.
#pragma once
#include <vector>

#include "inercia/linalg/lane_eigen.hpp"

namespace inercia {
/// A number has mass 1, and may be divided by its standard deviation. A category's indicator has its mean as
/// its mass, and is divided by that. The masses of a group are divided by its own first eigenvalue.
struct ColumnLayout {
  static constexpr Index kCentred = 0, kScaled = 1, kLevel = 2;

  IndexVector kinds;
  IndexVector group_ends;  // Empty if there are no groups.
};

struct LaneSpread {
  const Lanes* means;
  const LaneMatrix* matrix;  // Both triangles of the covariances C or, for wide data, R with R'R = C.
};

class ScaledSpread {
 public:
  /// The spread's matrix has `rows` rows, and is a root if they are fewer than its columns. `layout` must
  /// outlive this.
  ScaledSpread(const ColumnLayout& layout, Index rows)
      : layout_(&layout), scaled_(rows, layout.kinds.size()), factors_(columns()), masses_(columns()) {
    Index begin = 0;
    for (const Index end : layout.group_ends) {
      groups_.emplace_back(is_root() ? rows : end - begin, 1);
      begin = end;
    }
  }

  [[nodiscard]] Index columns() const { return scaled_.cols(); }
  [[nodiscard]] bool is_root() const { return scaled_.rows() < columns(); }
  [[nodiscard]] const LaneMatrix& matrix() const { return scaled_; }
  /// What each centred column is multiplied by: 0 where it does not vary.
  [[nodiscard]] const std::vector<Lanes>& factors() const { return factors_; }
  [[nodiscard]] const std::vector<Lanes>& masses() const { return masses_; }

  void scale(LaneSpread spread, Pacer& pacer) {
    const LaneMatrix& matrix = *spread.matrix;
    for (Index j = 0; j < columns(); ++j) factors_[j] = is_root() ? Lanes{} : matrix(j, j);
    for (Index i = 0; i < matrix.rows() && is_root(); ++i) {
      for (Index j = 0; j < columns(); ++j) factors_[j] += matrix(i, j) * matrix(i, j);
    }
    for (Index j = 0; j < columns(); ++j) {
      const Lanes variance = factors_[j];
      const Index kind = layout_->kinds(j);
      masses_[j] = kind == ColumnLayout::kLevel ? abs(spread.means[j]) : broadcast(1);
      const Lanes divisor = sqrt(max(kind == ColumnLayout::kScaled ? variance : masses_[j], Lanes{}));
      factors_[j] =
          select(variance > 1e-12 * spread.means[j] * spread.means[j], inverse_or_zero(divisor), Lanes{});
    }
    apply(matrix, pacer);
    if (groups_.empty()) return;
    for (Index group = 0, begin = 0; group < std::ssize(groups_); begin = layout_->group_ends(group++)) {
      const Index end = layout_->group_ends(group);
      decompose(begin, end, groups_[group], pacer);
      const Lanes weight = inverse_or_zero(groups_[group].eigenvalue(0));
      for (Index j = begin; j < end; ++j) {
        masses_[j] *= weight;
        factors_[j] *= sqrt(weight);
      }
    }
    apply(matrix, pacer);
  }

  /// Decomposes the covariances of some scaled columns, or the products of the root's rows.
  void decompose(Index begin, Index end, LaneEigen& eigen, Pacer& pacer) const {
    if (is_root()) {
      const Window<const Lanes> part{scaled_.row(0) + begin, scaled_.rows(), end - begin, columns(), 1};
      multiply_rows(part, part, eigen.matrix().all(), pacer, Part::kLower);
    }
    for (Index i = begin; i < end && !is_root(); ++i) {
      std::copy_n(scaled_.row(i) + begin, i - begin + 1, eigen.matrix().row(i - begin));
    }
    eigen.decompose(pacer);
  }

 private:
  void apply(const LaneMatrix& matrix, Pacer& pacer) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      const Lanes own = is_root() ? broadcast(1) : factors_[i];
      for (Index j = 0; j < columns(); ++j) scaled_(i, j) = matrix(i, j) * (own * factors_[j]);
      pacer.spend(columns());
    }
  }

  const ColumnLayout* layout_;
  LaneMatrix scaled_;
  std::vector<Lanes> factors_, masses_;
  std::vector<LaneEigen> groups_;
};

class LaneComponents {
 public:
  LaneComponents(const ColumnLayout& layout, Index rows, Index count)
      : spread_(layout, rows),
        eigen_(rows, count),
        of_rows_(spread_.is_root() ? count : 0, rows),
        vectors_(count, spread_.columns()) {}

  void decompose(LaneSpread spread, Pacer& pacer) {
    spread_.scale(spread, pacer);
    spread_.decompose(0, spread_.columns(), eigen_, pacer);
  }

  [[nodiscard]] const ScaledSpread& scaled() const { return spread_; }
  [[nodiscard]] Lanes trace() const { return eigen_.trace(); }
  [[nodiscard]] Lanes eigenvalue(Index k) const { return eigen_.eigenvalue(k); }

  /// Axes by columns.
  const LaneMatrix& vectors(Pacer& pacer) {
    eigen_.eigenvectors(spread_.is_root() ? of_rows_ : vectors_, pacer);
    if (!spread_.is_root()) return vectors_;
    multiply_rows(of_rows_.all(), spread_.matrix().all().transposed(), vectors_.all(), pacer);
    for (Index k = 0; k < vectors_.rows(); ++k) {
      // Past the rank this is rounding that points along the real axes, and would compete for their match.
      const Lanes squares = dot(vectors_.row(k), vectors_.row(k), vectors_.cols());
      const Lanes scale = select(squares > 1e-14 * trace(), 1 / sqrt(squares), Lanes{});
      for (Index j = 0; j < vectors_.cols(); ++j) vectors_(k, j) *= scale;
    }
    return vectors_;
  }

 private:
  ScaledSpread spread_;
  LaneEigen eigen_;
  LaneMatrix of_rows_, vectors_;
};
}  // namespace inercia
