// Distances between observations, from one row to a panel of others at a time, one in each lane.
// They come from differences, never from products, so that near rows keep every digit.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "inercia/base/lanes.hpp"
#include "inercia/cluster/given_distances.hpp"

namespace inercia {
enum class Metric : std::uint8_t {
  kEuclidean,
  kSquaredEuclidean,
  kCityBlock,
  kChebyshev,
  kPower,
  kHamming,
  kCorrelation
};

/// A metric, and the exponents of the power distance (sum of w |x - y|^p)^(1/r).
struct Distance {
  Metric metric;
  double p = 2;
  double r = 2;
};

/// Raises lanes that are not negative to a positive power.
[[nodiscard]] inline Lanes power(Lanes base, double exponent) {
  if (exponent <= 32 && 2 * exponent == static_cast<int>(2 * exponent)) {
    const auto halves = static_cast<unsigned>(2 * exponent);
    Lanes result = halves % 2 == 1 ? sqrt(base) : broadcast(1);
    for (unsigned bits = halves / 2; bits != 0; bits /= 2, base *= base) {
      if (bits % 2 == 1) result *= base;
    }
    return result;
  }
  Eigen::Array<double, kLanes, 1> values;
  store(values.data(), base);
  values = (exponent * values.log()).exp();
  return select(base == 0, Lanes{}, load(values.data()));
}

/// A source of distances, as given_distances.hpp describes. Needs finite points and positive weights.
/// For Hamming the weights must add up to 1, and for correlation each row must be standardised to length 1.
class PointDistances {
  static constexpr Index kVectors = 4;
  static constexpr Index kPanel = kVectors * kLanes;
  using Strip = std::array<Lanes, kVectors>;

 public:
  /// Panel after panel, variable after variable.
  using Panels = std::vector<Strip>;

  PointDistances(const Matrix& points, const Vector& weights, Distance distance)
      : points_(&points), weights_(&weights), distance_(distance) {}

  [[nodiscard]] Panels targets(const Indices& rows) const {
    const Index width = points_->cols();
    Panels panels((std::ssize(rows) + kPanel - 1) / kPanel * width);
    for (Index t = 0; t < std::ssize(rows); ++t) {
      for (Index k = 0; k < width; ++k) {
        panels[t / kPanel * width + k][t % kPanel / kLanes][t % kLanes] = (*points_)(rows[t], k);
      }
    }
    return panels;
  }

  [[nodiscard]] Index stretch() const { return kPanel * (1 + 16384 / (kPanel * points_->cols())); }
  [[nodiscard]] Index cost_of_one() const { return points_->cols(); }

  void measure(Index row, const Panels& targets, Index begin, Index end, double* out) const {
    for (Index start = begin / kPanel * kPanel; start < end; start += kPanel) {
      const Strip strip = to_panel(&(*points_)(row, 0), &targets[start / kPanel * points_->cols()]);
      if (begin <= start && start + kPanel <= end) {
        for (Index v = 0; v < kVectors; ++v) store(out + start - begin + v * kLanes, strip[v]);
        continue;
      }
      for (Index t = std::max(begin, start); t < std::min(end, start + kPanel); ++t) {
        out[t - begin] = strip[t % kPanel / kLanes][t % kLanes];
      }
    }
    require_distances(out, end - begin);
  }

 private:
  /// Folds the variables with `total = step(total, difference, weight, vector)`.
  template <class Step>
  [[nodiscard]] Strip fold(const double* point, const Strip* panel, const Step& step) const {
    Strip totals{};
    for (Index k = 0; k < points_->cols(); ++k) {
      const Lanes weight = broadcast((*weights_)(k));
      for (Index v = 0; v < kVectors; ++v) totals[v] = step(totals[v], panel[k][v] - point[k], weight, v);
    }
    return totals;
  }

  [[nodiscard]] Strip largest_differences(const double* point, const Strip* panel) const {
    return fold(point, panel, [](Lanes total, Lanes gap, Lanes, Index) { return max(total, abs(gap)); });
  }

  [[nodiscard]] Strip power_distances(const double* point, const Strip* panel) const {
    // In units of the largest difference, no exponent makes the sum overflow or vanish.
    const Strip largest = largest_differences(point, panel);
    Strip totals = fold(point, panel, [&](Lanes total, Lanes gap, Lanes weight, Index v) {
      return multiply_add(weight, power(select(gap == 0, gap, abs(gap) / largest[v]), distance_.p), total);
    });
    for (Index v = 0; v < kVectors; ++v) {
      totals[v] = power(totals[v], 1 / distance_.r) * power(largest[v], distance_.p / distance_.r);
    }
    return totals;
  }

  [[nodiscard]] Strip to_panel(const double* point, const Strip* panel) const {
    switch (distance_.metric) {
      case Metric::kCityBlock:
        return fold(point, panel, [](Lanes total, Lanes gap, Lanes weight, Index) {
          return multiply_add(weight, abs(gap), total);
        });
      case Metric::kHamming:
        return fold(point, panel, [](Lanes total, Lanes gap, Lanes weight, Index) {
          return total + select(gap == 0, Lanes{}, weight);
        });
      case Metric::kChebyshev:
        return largest_differences(point, panel);
      case Metric::kPower:
        return power_distances(point, panel);
      default:
        break;
    }
    Strip squares = fold(point, panel, [](Lanes total, Lanes gap, Lanes weight, Index) {
      return multiply_add(weight * gap, gap, total);
    });
    for (Lanes& square : squares) {
      if (distance_.metric == Metric::kEuclidean) square = sqrt(square);
      if (distance_.metric == Metric::kCorrelation) square /= 2;
    }
    return squares;
  }

  const Matrix* points_;
  const Vector* weights_;
  Distance distance_;
};
}  // namespace inercia
