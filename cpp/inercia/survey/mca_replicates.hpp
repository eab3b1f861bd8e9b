// The whole of an MCA, redone in each lane on reweighted individuals, and where its points then lie.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "inercia/linalg/axis_matching.hpp"
#include "inercia/survey/imputation.hpp"
#include "inercia/survey/joint_fit.hpp"
#include "inercia/survey/schemes.hpp"

namespace inercia {
enum class McaMethod : std::uint8_t { kIndicator, kBurt, kAdjusted, kJoint };

/// The observed analysis. Matrices are axes by points; the individuals asked for come before the categories.
struct ObservedMca {
  McaMethod method;
  IndexVector active;
  Matrix vectors;  // Of the categories, on the kept and the spare axes.
  IndexVector blocks;
  Matrix joint_start;  // For joint CA: the loadings.
  Codes incomplete;    // For imputation: the individuals with missing answers, who come last in the design,
  Matrix model;        // and the fitted model.
  Matrix profiles;     // Individuals by categories.
  Matrix origin;       // What the points' deviations are measured from.
  bool loadings;       // Follow the categories' eigenvectors, in place of their coordinates.
};

/// The Burt table of a replicate, and the lanes in which imputing it did not converge.
struct BurtDraw {
  const LaneMatrix* table;
  LaneMask failed;
};

/// A replicate needs less precision than a fit: its own error is far larger.
inline constexpr double kReplicateTolerance = 1e-6;
inline constexpr int kReplicateIterations = 500;

class CompletedBurt {
 public:
  CompletedBurt(const Survey& survey, const SurveyDesign& design, const ObservedMca& observed, Pacer& pacer)
      : complete_(survey, design, pacer), first_incomplete_(survey.codes.cols()) {
    if (observed.incomplete.cols() > 0)
      imputation_.emplace(survey.questions, observed.incomplete, observed.model);
  }

  [[nodiscard]] Count cost() const { return complete_.cost(); }

  BurtDraw draw(const Batch& batch, Pacer& pacer) {
    const LaneMatrix& burt = complete_.draw(batch, pacer);
    if (!imputation_) return {&burt, LaneMask{}};
    const Lanes* weights = complete_.weights() + first_incomplete_;
    return {&imputation_->burt(),
            imputation_->fit(burt, weights, kReplicateTolerance, kReplicateIterations, pacer)};
  }

 private:
  WeightedBurt complete_;
  Index first_incomplete_;
  std::optional<Imputation> imputation_;
};

/// An analysis for `Bootstrap`.
class McaReplicate {
 public:
  /// Both must outlive this.
  McaReplicate(const Questions& questions, const ObservedMca& observed, Index shown, bool follow)
      : observed_(&observed),
        association_(questions, observed.active, false),
        matrix_(categories(), categories()),
        eigen_(categories(), follow ? observed.vectors.rows() : shown),
        matcher_(observed.blocks),
        vectors_(observed.vectors.rows(), categories()),
        agreement_(vectors_.rows(), vectors_.rows()),
        stretched_(shown, vectors_.rows()),
        standard_(shown, categories()),
        deviations_(shown, observed.origin.cols()),
        values_(shown + 2),
        totals_(observed.origin.cols(), broadcast(1)),
        weights_(totals_.size()) {
    if (observed.method != McaMethod::kJoint) return;
    std::vector<Index> of_category(categories());
    for (Index k = 0; k < categories(); ++k) of_category[k] = association_.question(k);
    joint_.emplace(observed.joint_start, of_category);
  }

  /// The total inertia, the eigenvalues, and 1 where an iteration did not converge.
  std::span<const Lanes> evaluate(BurtDraw draw, Pacer& pacer) {
    association_.compute(draw.table->all(), matrix_.all(), pacer);
    std::ranges::copy(association_.masses(), totals_.end() - categories());
    if (joint_) {
      draw.failed |= joint_->fit(matrix_, kReplicateTolerance, kReplicateIterations, pacer);
      const auto loadings = joint_->loadings().all().transposed();
      multiply_rows(loadings, loadings, eigen_.matrix().all(), pacer, Part::kLower);
      values_[0] = squares(matrix_, false) + squares(eigen_.matrix(), true);
      eigen_.decompose(pacer);
    } else {
      eigen_.decompose(matrix_, Lanes{}, pacer);
      values_[0] = total();
    }
    for (Index k = 0; k < deviations_.rows(); ++k) values_[1 + k] = singular_value(k) * singular_value(k);
    values_.back() = select(draw.failed, broadcast(1), Lanes{});
    return values_;
  }

  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] const std::vector<Lanes>& totals() const { return totals_; }
  [[nodiscard]] const std::vector<Lanes>& weights() const { return weights_; }

  const LaneMatrix& locate(BurtDraw /*draw*/, Lanes active, Pacer& pacer) {
    eigen_.eigenvectors(vectors_, pacer);
    multiply_rows(window(observed_->vectors), vectors_.all(), agreement_.all(), pacer);
    const Window<const Lanes> alignment = matcher_.match(agreement_, pacer).all().top(deviations_.rows());
    const Index individuals = deviations_.cols() - categories();
    const Window<Lanes> of_categories{deviations_.row(0) + individuals, alignment.rows, categories(),
                                      deviations_.cols(), 1};
    for (Index b = 0; b < vectors_.rows(); ++b) {
      const Lanes stretch = observed_->loadings ? broadcast(1) : singular_value(b);
      for (Index k = 0; k < alignment.rows; ++k) stretched_(k, b) = alignment(k, b) * stretch;
    }
    for (Index i = 0; i < categories() && !observed_->loadings; ++i) {
      const Lanes scale = inverse_or_zero(sqrt(association_.masses()[i]));
      for (Index b = 0; b < vectors_.rows(); ++b) vectors_(b, i) *= scale;
    }
    multiply_rows(stretched_.all(), vectors_.all().transposed(), of_categories, pacer);
    if (individuals > 0) place_individuals(alignment, pacer);
    for (Index i = 0; i < deviations_.cols(); ++i) {
      weights_[i] = select(totals_[i] > 0, active, Lanes{});
      for (Index k = 0; k < alignment.rows; ++k)
        deviations_(k, i) = (deviations_(k, i) - observed_->origin(k, i)) * weights_[i];
    }
    return deviations_;
  }

 private:
  [[nodiscard]] Index categories() const { return observed_->active.size(); }

  /// The sum of squares of a symmetric matrix within questions, or between them, from its lower triangle.
  [[nodiscard]] Lanes squares(const LaneMatrix& matrix, bool within) const {
    Lanes total{};
    for (Index i = 0, first = 0; i < categories(); ++i) {
      if (association_.question(i) != association_.question(first)) first = i;
      const Lanes* row = matrix.row(i);
      total +=
          within ? 2 * dot(row + first, row + first, i - first) + row[i] * row[i] : 2 * dot(row, row, first);
    }
    return total;
  }

  [[nodiscard]] Lanes total() const {
    if (observed_->method == McaMethod::kIndicator) return eigen_.trace();
    if (observed_->method == McaMethod::kBurt) return eigen_.norm() * eigen_.norm();
    return squares(matrix_, false) * (association_.questions() / (association_.questions() - 1.0));
  }

  [[nodiscard]] Lanes singular_value(Index k) const {
    const Lanes value = eigen_.eigenvalue(k);
    if (observed_->method == McaMethod::kIndicator) return sqrt(value);
    if (observed_->method != McaMethod::kAdjusted) return value;
    const double questions = association_.questions();
    return max((questions * value - 1) / (questions - 1), Lanes{});
  }

  /// An individual keeps their answers, and lies at the centred average of their categories' standard
  /// coordinates.
  void place_individuals(Window<const Lanes> alignment, Pacer& pacer) {
    multiply_rows(alignment, vectors_.all().transposed(), standard_.all(), pacer);
    const Index individuals = observed_->profiles.rows();
    const Window<Lanes> out{deviations_.row(0), alignment.rows, individuals, deviations_.cols(), 1};
    multiply_rows(standard_.all(), window(observed_->profiles), out, pacer);
    for (Index k = 0; k < out.rows; ++k) {
      const Lanes centre = dot(standard_.row(k), association_.masses().data(), categories());
      for (Index i = 0; i < individuals; ++i) out(k, i) -= centre;
    }
  }

  const ObservedMca* observed_;
  Association<Lanes> association_;
  LaneMatrix matrix_;
  LaneEigen eigen_;
  std::optional<JointFit> joint_;
  AxisMatcher matcher_;
  LaneMatrix vectors_, agreement_, stretched_, standard_, deviations_;
  std::vector<Lanes> values_, totals_, weights_;
};
}  // namespace inercia
