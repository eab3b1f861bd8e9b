// Regression on components, for the fit, its folds and its bootstrap alike: they differ in their row weights.
//
// The predictors are never deflated or squared. Each new direction and score is made orthogonal to the
// earlier ones, which gives the components of NIPALS, and with all of them the accuracy of a QR
// decomposition. A component costs O(rows * predictors).
#pragma once
#include <span>
#include <variant>

#include "inercia/base/threads.hpp"
#include "inercia/models/component_directions.hpp"

namespace inercia::components {
template <class Value>
class Regression {
 public:
  using Principal = std::conditional_t<std::is_same_v<Value, Lanes>, PrincipalDirections, GivenDirections>;
  using Directions = std::variant<CovarianceDirections<Value>, Principal>;

  /// `data` must outlive this.
  Regression(const RegressionRows& data, Index components, Directions directions)
      : x_(data),
        chooser_(std::move(directions)),
        directions_(components, data.predictors),
        rotations_(components, data.predictors),
        scores_(components, x_.rows()),
        residuals_(data.responses(), x_.rows()),
        slopes_(components, data.responses()),
        inverse_squares_(components) {}

  [[nodiscard]] Index components() const { return directions_.rows(); }
  [[nodiscard]] const Predictors<Value>& predictors() const { return x_; }
  /// Each has a row for each component, of zeros if the data have run out of them. Scores = Z rotations'.
  [[nodiscard]] const Values<Value>& directions() const { return directions_; }
  [[nodiscard]] const Values<Value>& rotations() const { return rotations_; }
  [[nodiscard]] const Values<Value>& slopes() const { return slopes_; }
  /// A row for each response. Rows of the data that have no weight hold errors of prediction.
  [[nodiscard]] const Values<Value>& residuals() const { return residuals_; }

  /// Calls `after(k)` when the model has k components, from 0 on.
  template <class After>
  void fit(const Value* weights, Pacer& pacer, const After& after) {
    x_.weigh(weights, pacer);
    for (Index r = 0; r < residuals_.rows(); ++r) {
      for (Index i = 0; i < x_.rows(); ++i) residuals_(r, i) = x_.centred(i, x_.cols() + r);
    }
    std::visit([&](auto& chooser) { chooser.start(x_, weights, pacer); }, chooser_);
    after(0);
    for (Index k = 0; k < components(); ++k) {
      add_component(k, weights, pacer);
      after(k + 1);
    }
  }

 private:
  void add_component(Index k, const Value* weights, Pacer& pacer) {
    const Index size = x_.cols();
    Value* direction = directions_.row(k);
    Value* rotation = rotations_.row(k);
    Value* score = scores_.row(k);
    std::visit([&](auto& chooser) { chooser.next(k, x_, weights, residuals_, direction, pacer); }, chooser_);
    // Gram-Schmidt twice is orthogonal to rounding, however much cancels.
    for (Index step = 0; step < 2 * k; ++step) {
      const Value* earlier = directions_.row(step % k);
      add_multiple(direction, -dot(earlier, direction, size), earlier, size);
    }
    const Value unit = inverse_or_zero(sqrt(dot(direction, direction, size)));
    for (Index j = 0; j < size; ++j) rotation[j] = direction[j] *= unit;
    x_.multiply(direction, score, pacer);
    for (Index step = 0; step < 2 * k; ++step) {
      const Index b = step % k;
      const Value along = -weighted_dot(weights, scores_.row(b), score, x_.rows()) * inverse_squares_[b];
      add_multiple(score, along, scores_.row(b), x_.rows());
      add_multiple(rotation, along, rotations_.row(b), size);
      pacer.spend(2 * x_.rows() + 3 * size);
    }
    // Past the rank, a score is no larger than the rounding of the cells that it combines.
    Value raw{};
    for (Index j = 0; j < size; ++j) {
      const Value factor = rotation[j] * x_.scales()[j];
      raw += factor * factor * x_.raw_squares()[j];
    }
    const Value squares = weighted_dot(weights, score, score, x_.rows());
    const auto real = squares > kRounding * raw + 1e-30;
    inverse_squares_[k] = choose(real, 1 / squares, Value{});
    for (Index j = 0; j < size; ++j) rotation[j] = choose(real, rotation[j], Value{});
    for (Index r = 0; r < residuals_.rows(); ++r) {
      slopes_(k, r) = weighted_dot(weights, score, residuals_.row(r), x_.rows()) * inverse_squares_[k];
      add_multiple(residuals_.row(r), -slopes_(k, r), score, x_.rows());
    }
  }

  Predictors<Value> x_;
  Directions chooser_;
  Values<Value> directions_, rotations_, scores_, residuals_, slopes_;
  std::vector<Value> inverse_squares_;
};

/// A measure of replicate weights: for each response, its intercept and then its coefficients.
class Coefficients {
 public:
  Coefficients(const RegressionRows& data, Regression<Lanes> model)
      : data_(&data), model_(std::move(model)), values_(data.responses(), data.predictors + 1) {}

  [[nodiscard]] Index size() const { return values_.rows() * values_.cols(); }

  std::span<const Lanes> evaluate(const LaneMatrix& weights, Pacer& pacer) {
    model_.fit(weights.row(0), pacer, [](Index) {});
    const Predictors<Lanes>& x = model_.predictors();
    const auto mean = [&](Index j) { return x.means()[j] + data_->origins(j); };
    std::fill_n(values_.row(0), size(), Lanes{});
    for (Index r = 0; r < values_.rows(); ++r) {
      Lanes* coefficients = values_.row(r) + 1;
      for (Index k = 0; k < model_.components(); ++k) {
        add_multiple(coefficients, model_.slopes()(k, r), model_.rotations().row(k), x.cols());
      }
      values_(r, 0) = mean(x.cols() + r);
      for (Index j = 0; j < x.cols(); ++j) values_(r, 0) -= (coefficients[j] *= x.scales()[j]) * mean(j);
    }
    return {values_.row(0), static_cast<std::size_t>(size())};
  }

 private:
  const RegressionRows* data_;
  Regression<Lanes> model_;
  LaneMatrix values_;
};

/// Sums of squared errors of prediction, by number of components and response. Fold f holds the rows from
/// `bounds(f)` up to the next bound, which keep only `kept(f)` of their weight while it is left out.
[[nodiscard]] inline Matrix fold_errors(const Regression<Lanes>& model, IndexView bounds, VectorView kept,
                                        Index threads, Watch& watch) {
  const Index batches = (kept.size() + kLanes - 1) / kLanes;
  const Index rows = model.predictors().rows();
  std::vector errors(batches, Matrix::Zero(model.components() + 1, model.residuals().rows()).eval());
  const Index workers = std::min(threads, batches);
  parallel_for(workers, workers, watch, [&](Index worker) {
    Regression<Lanes> own = model;
    Pacer pacer(watch);
    std::vector<Lanes> weights(rows);
    for (Index batch = worker; batch < batches; batch += workers) {
      const auto for_each_row = [&](const auto& use) {
        for (Index fold = batch * kLanes; fold < std::min((batch + 1) * kLanes, kept.size()); ++fold) {
          for (Index i = bounds(fold); i < bounds(fold + 1); ++i) use(i, fold);
        }
      };
      std::ranges::fill(weights, broadcast(1));
      for_each_row([&](Index i, Index fold) { weights[i][fold % kLanes] = kept(fold); });
      own.fit(weights.data(), pacer, [&](Index k) {
        for (Index r = 0; r < own.residuals().rows(); ++r) {
          const Lanes* left = own.residuals().row(r);
          for_each_row(
              [&](Index i, Index fold) { errors[batch](k, r) += (left[i] * left[i])[fold % kLanes]; });
        }
      });
    }
  });
  for (Index batch = 1; batch < batches; ++batch) errors[0] += errors[batch];
  return errors[0];
}
}  // namespace inercia::components
