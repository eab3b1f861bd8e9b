// Rotates one matrix of loadings in each lane to simple structure, two factors at a time.
#pragma once
#include <cstdint>
#include <vector>

#include "inercia/linalg/lane_inverse.hpp"

namespace inercia {
enum class Rotation : std::uint8_t { kNone, kVarimax, kQuartimax, kPromax, kOblimin };

class Rotator {
 public:
  /// With `normalize` (Kaiser's), every variable counts as if its communality were 1.
  Rotator(Rotation rotation, bool normalize, Index factors, Index variables)
      : rotation_(rotation),
        normalize_(normalize),
        count_(factors),
        size_(variables),
        loadings_(factors, variables),
        powers_(factors, variables),
        correlations_(factors, factors),
        square_(factors, factors),
        transform_(factors, factors),
        lengths_(variables),
        squares_(variables) {}

  /// A row for each factor. Write those of uncorrelated factors here; `rotate` goes to the nearest optimum.
  [[nodiscard]] LaneMatrix& loadings() { return loadings_; }
  [[nodiscard]] const LaneMatrix& correlations() const { return correlations_; }
  /// What was minimised. For promax, that is by its first step, varimax.
  [[nodiscard]] Lanes complexity() const { return complexity_; }
  [[nodiscard]] Rotation rotation() const { return rotation_; }

  /// Returns those of the `wanted` lanes that converged.
  LaneMask rotate(LaneMask wanted, Pacer& pacer) {
    constexpr int kMostSweeps = 5000;
    for (Index a = 0; a < count_; ++a) {
      for (Index b = 0; b < count_; ++b) correlations_(a, b) = broadcast(a == b ? 1 : 0);
    }
    if (rotation_ == Rotation::kNone) return wanted;
    sum_squares();
    for (Index i = 0; i < size_; ++i) {
      lengths_[i] = normalize_ ? select(squares_[i] > 1e-20, sqrt(squares_[i]), broadcast(1)) : broadcast(1);
      for (Index a = 0; a < count_; ++a) loadings_(a, i) /= lengths_[i];
    }
    LaneMask open = wanted;
    for (int sweep = 0; sweep < kMostSweeps && any(open); ++sweep) open &= sweep_pairs(open, pacer) > 1e-9;
    measure();
    for (Index a = 0; a < count_; ++a) {
      for (Index i = 0; i < size_; ++i) loadings_(a, i) *= lengths_[i];
    }
    if (rotation_ == Rotation::kPromax) open |= ~sharpen(pacer);
    return wanted & ~open;
  }

 private:
  /// The weight of the columns' complexity against that of the rows, in the family of Crawford and Ferguson.
  [[nodiscard]] double kappa() const {
    return rotation_ == Rotation::kVarimax || rotation_ == Rotation::kPromax ? 1.0 / size_ : 0;
  }

  void sum_squares() {
    std::ranges::fill(squares_, Lanes{});
    for (Index a = 0; a < count_; ++a) {
      for (Index i = 0; i < size_; ++i) squares_[i] += loadings_(a, i) * loadings_(a, i);
    }
  }

  void measure() {
    sum_squares();
    complexity_ = (1 - kappa()) * dot(squares_.data(), squares_.data(), size_);
    for (Index a = 0; a < count_; ++a) {
      const Lanes* x = loadings_.row(a);
      const Lanes column = dot(x, x, size_);
      complexity_ += kappa() * column * column;
      for (Index i = 0; i < size_; ++i) complexity_ -= x[i] * x[i] * x[i] * x[i];
    }
  }

  /// Returns the largest move.
  Lanes sweep_pairs(LaneMask open, Pacer& pacer) {
    const bool oblique = rotation_ == Rotation::kOblimin;
    if (oblique) sum_squares();
    Lanes largest{};
    for (Index a = 0; a < count_; ++a) {
      for (Index b = oblique ? 0 : a + 1; b < count_; ++b) {
        if (a != b) largest = max(largest, abs(oblique ? lean(a, b, open) : turn(a, b, open)));
      }
      pacer.spend(8 * count_ * size_);
    }
    return largest;
  }

  /// Turns two factors by the best angle, of which four times is the argument of (across, up).
  Lanes turn(Index a, Index b, LaneMask open) {
    Lanes* x = loadings_.row(a);
    Lanes* y = loadings_.row(b);
    Lanes sum_u{};
    Lanes sum_v{};
    Lanes across{};
    Lanes up{};
    for (Index i = 0; i < size_; ++i) {
      const Lanes u = x[i] * x[i] - y[i] * y[i];
      const Lanes v = 2 * x[i] * y[i];
      sum_u += u;
      sum_v += v;
      across += u * u - v * v;
      up += u * v;
    }
    across -= kappa() * (sum_u * sum_u - sum_v * sum_v);
    up = 2 * (up - kappa() * sum_u * sum_v);
    const Lanes length = sqrt(across * across + up * up);
    // Each halving of the angle takes the form that does not cancel.
    const Lanes half_across = select(across < 0, abs(up), length + across);
    const Lanes half_up = select(across < 0, select(up < 0, across - length, length - across), up);
    const Lanes slope = half_up / (half_across + sqrt(half_across * half_across + half_up * half_up));
    const Lanes tangent = select(open & (length > 1e-14 * size_), slope, Lanes{});
    const Lanes cosine = 1 / sqrt(1 + tangent * tangent);
    for (Index i = 0; i < size_; ++i) {
      const Lanes turned = cosine * (x[i] + tangent * y[i]);
      y[i] = cosine * (y[i] - tangent * x[i]);
      x[i] = turned;
    }
    return tangent;
  }

  /// Adds t times factor b to factor a, and restores its unit variance. Quartimin is then a quartic in t. The
  /// step minimises a parabola that lies above it within reach, so it never goes uphill, and ends as
  /// Newton's.
  Lanes lean(Index a, Index b, LaneMask open) {
    Lanes* x = loadings_.row(a);
    Lanes* y = loadings_.row(b);
    Lanes x4{};
    Lanes x3y{};
    Lanes x2_rest{};  // With the squared loadings on all other factors.
    Lanes xy_rest{};  // With those on all but b.
    Lanes x2y2{};
    for (Index i = 0; i < size_; ++i) {
      const Lanes xx = x[i] * x[i];
      const Lanes xy = x[i] * y[i];
      x4 += xx * xx;
      x3y += xx * xy;
      x2y2 += xy * xy;
      x2_rest += xx * (squares_[i] - xx);
      xy_rest += xy * (squares_[i] - y[i] * y[i]);
    }
    const Lanes cosine = correlations_(a, b);
    const Lanes first = 2 * (cosine * x2_rest - xy_rest);
    const Lanes second = x4 - 4 * cosine * x3y + 2 * x2_rest - x2y2;
    const Lanes third = 2 * (cosine * x4 - x3y);
    const Lanes reach = abs(first) / (2 * max(second, abs(first)));
    const Lanes bound = max(second + reach * (abs(third) + reach * x4), abs(first));
    const Lanes t = select(open & (abs(first) > 0), -first / (2 * bound), Lanes{});
    const Lanes length = sqrt(1 + t * (2 * cosine + t));
    for (Index i = 0; i < size_; ++i) {
      squares_[i] -= x[i] * x[i] + y[i] * y[i];
      y[i] -= t * x[i];
      x[i] *= length;
      squares_[i] += x[i] * x[i] + y[i] * y[i];
    }
    for (Index c = 0; c < count_; ++c) {
      if (c != a)
        correlations_(a, c) = correlations_(c, a) = (correlations_(a, c) + t * correlations_(b, c)) / length;
    }
    return t;
  }

  /// Promax: the least-squares approach to the signed fourth powers. Returns the lanes where it exists.
  LaneMask sharpen(Pacer& pacer) {
    for (Index i = 0; i < count_ * size_; ++i) {
      const Lanes x = loadings_.row(0)[i];
      powers_.row(0)[i] = x * x * x * abs(x);
    }
    multiply_rows(loadings_.all(), loadings_.all(), square_.all(), pacer);
    multiply_rows(powers_.all(), loadings_.all(), transform_.all(), pacer);
    factor_positive(square_);
    LaneMask exists = is_positive(square_);
    for (Index a = 0; a < count_; ++a) {
      Lanes* row = transform_.row(a);
      solve_factored(square_, row);
      const Lanes scale = inverse_or_zero(sqrt(dot(row, row, count_)));
      for (Index b = 0; b < count_; ++b) row[b] *= scale;
    }
    multiply_rows(transform_.all(), transform_.all(), square_.all(), pacer);
    factor_positive(square_);
    exists &= is_positive(square_);
    invert_factored(square_, correlations_, pacer);
    multiply_rows(transform_.all(), loadings_.all().transposed(), powers_.all(), pacer);
    for (Index a = 0; a < count_; ++a) {
      const Lanes deviation = sqrt(correlations_(a, a));
      for (Index i = 0; i < size_; ++i) loadings_(a, i) = deviation * powers_(a, i);
      for (Index b = 0; b < count_; ++b) {
        if (a != b)
          correlations_(a, b) = correlations_(b, a) = correlations_(a, b) * inverse_or_zero(deviation);
      }
      correlations_(a, a) = broadcast(1);
    }
    return exists;
  }

  Rotation rotation_;
  bool normalize_;
  Index count_, size_;
  LaneMatrix loadings_, powers_, correlations_, square_, transform_;
  std::vector<Lanes> lengths_, squares_;
  Lanes complexity_{};
};
}  // namespace inercia
