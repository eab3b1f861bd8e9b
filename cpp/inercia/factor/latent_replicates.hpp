// Refits of factor models on the replicate engine. Each starts from the observed solution. Its values begin
// with the outcome and the discrepancy, which is all that a test keeps.
#pragma once
#include <optional>
#include <span>

#include "inercia/factor/common_factors.hpp"
#include "inercia/factor/covariance_structure.hpp"
#include "inercia/factor/rotation.hpp"
#include "inercia/linalg/axis_matching.hpp"
#include "inercia/resample/moment_scheme.hpp"
#include "inercia/resample/wishart_scheme.hpp"

namespace inercia {
inline constexpr Index kOutcomeValues = 2;

/// 0 for a proper solution, 1 for an improper one, 2 for none.
[[nodiscard]] inline Lanes outcome(LaneMask converged, LaneMask improper) {
  return select(converged, select(improper, broadcast(1), Lanes{}), broadcast(2));
}

inline void broadcast_all(VectorView values, Lanes* target) {
  for (Index i = 0; i < values.size(); ++i) target[i] = broadcast(values(i));
}

/// Covariances of resampled rows or, without a design, of normal samples whose root is `data`.
class ReplicateCovariances {
 public:
  ReplicateCovariances(const Matrix& data, const std::optional<SurveyDesign>& design, Count df, Pacer& pacer)
      : refit_cost_(8 * data.cols() * data.cols() * data.cols()) {
    if (design) {
      rows_.emplace(data, *design, pacer);
    } else {
      require(data.rows() == data.cols(), "the root must be square");
      normal_.emplace(data, df);
    }
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): one of the two is always set.
  [[nodiscard]] Count cost() const { return refit_cost_ + (rows_ ? rows_->cost() : normal_->cost()); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    return rows_ ? rows_->draw(batch, pacer).covariances : normal_->draw(batch, pacer);
  }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  Count refit_cost_;
  std::optional<ResampledMoments> rows_;
  std::optional<WishartCovariances> normal_;
};

/// Then come the uniquenesses, the loadings factor by factor, the factors' correlations, and the cosine of
/// each factor's loadings with the observed ones, to which they are matched in order and sign.
class FactorRefit {
 public:
  /// `observed` has a row for each factor, or none for a test.
  FactorRefit(CommonFactors factors, Rotator rotator, Vector start, const Matrix& observed, Index iterations)
      : factors_(std::move(factors)),
        rotator_(std::move(rotator)),
        start_(std::move(start)),
        directions_(observed.rowwise().normalized()),
        iterations_(iterations),
        count_(observed.rows()),
        turner_(IndexVector::Zero(count_)),
        matcher_(IndexVector::LinSpaced(count_, 0, count_ - 1)),
        agreement_(count_, count_),
        values_(kOutcomeValues + start_.size() * (count_ + 1) + count_ * (count_ + 1)) {}

  [[nodiscard]] Index size() const { return count_ > 0 ? std::ssize(values_) : kOutcomeValues; }

  std::span<const Lanes> evaluate(const LaneMatrix& covariances, Pacer& pacer) {
    Lanes* uniquenesses = values_.data() + kOutcomeValues;
    broadcast_all(start_, uniquenesses);
    LaneMask converged = factors_.fit(covariances, uniquenesses, iterations_, pacer);
    if (count_ > 0) {
      for (Index i = 0; i < start_.size(); ++i) uniquenesses[i] = factors_.uniqueness(i);
      converged = rotate(converged & factors_.complete(), pacer);
      match(uniquenesses + start_.size(), pacer);
    }
    values_[0] = outcome(converged, factors_.improper());
    values_[1] = factors_.discrepancy();
    return {values_.data(), static_cast<std::size_t>(size())};
  }

 private:
  /// Sets `agreement_`, with zeros in the lanes that are not `usable`.
  void compare(const LaneMatrix& loadings, LaneMask usable, Pacer& pacer) {
    multiply_rows(window(directions_), loadings.all(), agreement_.all(), pacer);
    for (Index b = 0; b < count_; ++b) {
      const Lanes length = sqrt(dot(loadings.row(b), loadings.row(b), loadings.cols()));
      for (Index a = 0; a < count_; ++a)
        agreement_(a, b) = select(usable, agreement_(a, b) / length, Lanes{});
    }
  }

  /// A rotation starts from the orthogonal turn that comes nearest to the observed loadings.
  LaneMask rotate(LaneMask usable, Pacer& pacer) {
    const LaneMatrix& unrotated = factors_.loadings();
    if (rotator_.rotation() == Rotation::kNone) {
      std::copy_n(unrotated.row(0), count_ * unrotated.cols(), rotator_.loadings().row(0));
    } else {
      compare(unrotated, usable, pacer);
      // The polar iteration needs singular values of at most 1.
      const double scale = 1 / std::sqrt(static_cast<double>(count_));
      for (Index i = 0; i < count_ * count_; ++i) agreement_.row(0)[i] *= scale;
      const LaneMatrix& turn = turner_.match(agreement_, pacer);
      for (Index a = 0; a < count_; ++a) usable &= abs(dot(turn.row(a), turn.row(a), count_) - 1) < 1e-10;
      multiply_rows(turn.all(), unrotated.all().transposed(), rotator_.loadings().all(), pacer);
    }
    usable = rotator_.rotate(usable, pacer);
    compare(rotator_.loadings(), usable, pacer);
    return usable;
  }

  void match(Lanes* out, Pacer& pacer) {
    const Index size = start_.size();
    const LaneMatrix& order = matcher_.match(agreement_, pacer);
    const Window<Lanes> correlations{out + count_ * size, count_, count_, count_, 1};
    for (Index a = 0; a < count_; ++a) {
      correlations.data[count_ * count_ + a] = dot(order.row(a), agreement_.row(a), count_);
    }
    multiply_rows(order.all(), rotator_.loadings().all().transposed(), {out, count_, size, size, 1}, pacer);
    multiply_rows(order.all(), rotator_.correlations().all(), agreement_.all(), pacer);
    multiply_rows(order.all(), agreement_.all(), correlations, pacer);
  }

  CommonFactors factors_;
  Rotator rotator_;
  Vector start_;
  Matrix directions_;
  Index iterations_, count_;
  AxisMatcher turner_, matcher_;
  LaneMatrix agreement_;
  std::vector<Lanes> values_;
};

/// Then come the parameters, and the standardized value of each cell.
class StructureRefit {
 public:
  /// `anchor` is both the start and what settles the signs. A `brief` refit is for a test.
  StructureRefit(const ModelLayout& layout, Vector anchor, Index iterations, bool brief)
      : structure_(layout),
        anchor_(std::move(anchor)),
        iterations_(iterations),
        brief_(brief),
        values_(kOutcomeValues + layout.parameters + layout.cells.size()) {
    require(anchor_.size() == layout.parameters, "need a value for each parameter");
  }

  [[nodiscard]] Index size() const { return brief_ ? kOutcomeValues : std::ssize(values_); }

  std::span<const Lanes> evaluate(const LaneMatrix& covariances, Pacer& pacer) {
    broadcast_all(anchor_, parameters());
    return fit(covariances, pacer);
  }

  [[nodiscard]] Lanes visited() const { return structure_.visited(); }

  /// Where `fit` starts.
  [[nodiscard]] Lanes* parameters() { return values_.data() + kOutcomeValues; }

  std::span<const Lanes> fit(const LaneMatrix& covariances, Pacer& pacer) {
    const LaneMask converged = structure_.fit(covariances, parameters(), anchor_, iterations_, pacer);
    values_[0] = outcome(converged, ~structure_.model().proper(pacer));
    values_[1] = structure_.discrepancy();
    const Index first = kOutcomeValues + anchor_.size();
    for (Index c = first; c < size(); ++c) values_[c] = structure_.model().standardized(c - first);
    return {values_.data(), static_cast<std::size_t>(size())};
  }

 private:
  CovarianceStructure structure_;
  Vector anchor_;
  Index iterations_;
  bool brief_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
