// Distances between observations, from one row to a panel of others at a time, one in each lane.
// They come from differences, never from products, so that near rows keep every digit.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>

#include "inercia/base/huge_vector.hpp"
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
  using Panels = HugeVector<Strip>;

  PointDistances(const Matrix& points, const Vector& weights, Distance distance)
      : points_(&points), weights_(&weights), distance_(distance) {}

  [[nodiscard]] Panels targets(const Indices& rows, Pacer& pacer) const {
    const Index width = points_->cols();
    Panels panels((std::ssize(rows) + kPanel - 1) / kPanel * width);
    std::fill_n(panels.end() - width, width, Strip{});
    for (Index t = 0; t < std::ssize(rows); ++t) {
      for (Index k = 0; k < width; ++k) {
        panels[t / kPanel * width + k][t % kPanel / kLanes][t % kLanes] = (*points_)(rows[t], k);
      }
      pacer.spend(4 * width);
    }
    return panels;
  }

  [[nodiscard]] Index stretch() const { return kPanel * (1 + 16384 / (kPanel * points_->cols())); }
  [[nodiscard]] Index cost_of_one() const { return points_->cols(); }

  void measure(Index row, const Panels& targets, Index begin, Index end, double* out) const {
    const double* const point = &(*points_)(row, 0);
    const auto for_each_panel = [&](const auto& distances_to) {
      for (Index start = begin / kPanel * kPanel; start < end; start += kPanel) {
        write(distances_to(&targets[start / kPanel * points_->cols()]), start - begin, end - begin, out);
      }
    };
    const auto fold_with = [&](const auto& step, const auto& finish) {
      for_each_panel([&](const Strip* panel) { return fold(point, panel, step, finish); });
    };
    switch (distance_.metric) {
      case Metric::kEuclidean:
        fold_with(kAddSquare, [](Lanes total) { return sqrt(total); });
        break;
      case Metric::kSquaredEuclidean:
        fold_with(kAddSquare, std::identity{});
        break;
      case Metric::kCorrelation:
        fold_with(kAddSquare, [](Lanes total) { return total / 2; });
        break;
      case Metric::kCityBlock:
        fold_with(kAddGap, std::identity{});
        break;
      case Metric::kHamming:
        fold_with(kAddMismatch, std::identity{});
        break;
      case Metric::kChebyshev:
        fold_with(kKeepLargest, std::identity{});
        break;
      case Metric::kPower:
        for_each_panel([&](const Strip* panel) { return power_distances(point, panel); });
        break;
    }
    require_distances(out, end - begin);
  }

 private:
  static constexpr auto kAddSquare = [](Lanes total, Lanes gap, Lanes weight, Index) {
    return multiply_add(weight * gap, gap, total);
  };
  static constexpr auto kAddGap = [](Lanes total, Lanes gap, Lanes weight, Index) {
    return multiply_add(weight, abs(gap), total);
  };
  static constexpr auto kAddMismatch = [](Lanes total, Lanes gap, Lanes weight, Index) {
    return total + select(gap == 0, Lanes{}, weight);
  };
  static constexpr auto kKeepLargest = [](Lanes total, Lanes gap, Lanes, Index) {
    return max(total, abs(gap));
  };

  /// Writes a strip from `out[first]` on, but nothing outside 0..count - 1.
  [[gnu::always_inline]] static void write(const Strip& strip, Index first, Index count, double* out) {
    if (0 <= first && first + kPanel <= count) {
      for (Index v = 0; v < kVectors; ++v) store(out + first + v * kLanes, strip[v]);
      return;
    }
    std::array<double, kPanel> distances;
    for (Index v = 0; v < kVectors; ++v) store(&distances[v * kLanes], strip[v]);
    for (Index t = std::max<Index>(first, 0); t < std::min(first + kPanel, count); ++t)
      out[t] = distances[t - first];
  }

  /// Folds the variables with `total = step(total, difference, weight, vector)`. Inlined, the totals stay
  /// in registers.
  template <class Step, class Finish>
  [[nodiscard, gnu::always_inline]] Strip fold(const double* point, const Strip* panel, const Step& step,
                                               const Finish& finish) const {
    Strip totals{Lanes{}, Lanes{}, Lanes{}, Lanes{}};
    for (Index k = 0; k < points_->cols(); ++k) {
      const Lanes weight = broadcast((*weights_)(k));
      for (Index v = 0; v < kVectors; ++v) totals[v] = step(totals[v], panel[k][v] - point[k], weight, v);
    }
    for (Index v = 0; v < kVectors; ++v) totals[v] = finish(totals[v]);
    return totals;
  }

  [[nodiscard]] Strip power_distances(const double* point, const Strip* panel) const {
    // In units of the largest difference, no exponent makes the sum overflow or vanish.
    const Strip largest = fold(point, panel, kKeepLargest, std::identity{});
    Strip units = largest;
    for (Lanes& unit : units) unit = 1 / max(unit, broadcast(std::numeric_limits<double>::min()));
    const auto add_power = [&](Lanes total, Lanes gap, Lanes weight, Index v) {
      return multiply_add(weight, power(abs(gap) * units[v], distance_.p), total);
    };
    Strip totals = fold(point, panel, add_power, [&](Lanes total) { return power(total, 1 / distance_.r); });
    for (Index v = 0; v < kVectors; ++v) totals[v] *= power(largest[v], distance_.p / distance_.r);
    return totals;
  }

  const Matrix* points_;
  const Vector* weights_;
  Distance distance_;
};
}  // namespace inercia
