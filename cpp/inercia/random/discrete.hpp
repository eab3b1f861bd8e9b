// Exact binomial and hypergeometric draws in constant time, for totals up to kMaxTotal.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "inercia/base/types.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
/// Below 2^50, so that counts and their sums are exact in a double.
inline constexpr Count kMaxTotal = 1'000'000'000'000'000;

/// log k! - [(k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2], for a whole k.
[[nodiscard]] inline double stirling_remainder(double k) {
  static const auto small = [] {
    std::array<double, 32> remainders{};
    double log_factorial = 0;
    for (std::size_t i = 0; i < remainders.size(); ++i) {
      const double x = i + 1.0;
      remainders[i] = log_factorial - (x - 0.5) * std::log(x) + x - std::log(2 * std::numbers::pi) / 2;
      log_factorial += std::log(x);
    }
    return remainders;
  }();
  if (k < small.size()) return small[static_cast<std::size_t>(k)];
  const double y = 1 / (k + 1);
  return y * (1.0 / 12 - y * y * (1.0 / 360 - y * y * (1.0 / 1260 - y * y * (1.0 / 1680))));
}

/// log((m + step)! / m!) - step log(m + 1). Subtracting log-factorials would leave no digits near 1e15.
[[nodiscard]] inline double log_factorial_excess(double m, double step) {
  return (m + step + 0.5) * std::log1p(step / (m + 1)) - step + stirling_remainder(m + step) -
         stirling_remainder(m);
}

/// Inversion from zero. Needs p <= 1/2 and a small mean.
[[nodiscard]] inline Count binomial_by_inversion(Count n, double p, Stream& stream) {
  const double none = std::exp(n * std::log1p(-p));
  const double odds = p / (1 - p);
  for (;;) {  // Rounding may leave the chances a little short of 1: then draw again.
    double left = stream.uniform();
    double chance = none;
    for (Count k = 0; chance > 0; ++k) {
      if (left <= chance) return k;
      left -= chance;
      chance *= odds * (n - k) / (k + 1);
    }
  }
}

/// Transformed rejection with a squeeze (Hörmann 1993, BTRS). Needs p <= 1/2 and n p >= 10.
[[nodiscard]] inline Count binomial_by_rejection(double n, double p, Stream& stream) {
  const double deviation = std::sqrt(n * p * (1 - p));
  const double slope = 1.15 + 2.53 * deviation;
  const double tail = -0.0873 + 0.0248 * slope + 0.01 * p;
  const double mode = std::floor((n + 1) * p);
  const double centre =
      std::fma(n, p, -mode) + 0.5;  // From the mode: a huge mean would round the fraction away.
  for (;;) {
    const double u = stream.uniform() - 0.5;
    const double v = stream.uniform();
    const double edge = 0.5 - std::abs(u);
    const double step = std::floor((2 * tail / edge + slope) * u + centre);
    if (edge >= 0.07 && v * slope <= 0.92 * slope - 4.2) return static_cast<Count>(mode + step);
    if (mode + step < 0 || mode + step > n) continue;
    const double hat = v * (2.83 + 5.1 / slope) * deviation / (tail / (edge * edge) + slope);
    const double log_ratio = step * std::log(p * (n - mode + 1) / ((1 - p) * (mode + 1))) -
                             log_factorial_excess(mode, step) - log_factorial_excess(n - mode, -step);
    if (std::log(hat) <= log_ratio) return static_cast<Count>(mode + step);
  }
}

/// Successes in n trials. Needs p <= 1/2: a chance near 1 has too few digits, so draw its complement.
[[nodiscard]] inline Count binomial(Count n, double p, Stream& stream) {
  if (n * p == 0) return 0;
  return n * p < 10 ? binomial_by_inversion(n, p, stream) : binomial_by_rejection(n, p, stream);
}

/// The marked items among `draws` taken without replacement from `total`, of which `marked` are marked.
/// Ratio of uniforms under Stadlober's (1990) table-mountain hat.
[[nodiscard]] inline Count hypergeometric(Count total, Count marked, Count draws, Stream& stream) {
  if (marked == 0 || draws == 0) return 0;
  if (marked == total || draws == total) return std::min(marked, draws);
  const double n = total;
  const double mode = std::floor((marked + 1.0) * (draws + 1.0) / (n + 2));
  // The other cells of the 2 x 2 table at the mode: two fall when the first rises, and one rises with it.
  const double undrawn = marked - mode;
  const double unmarked = draws - mode;
  const double neither = n - marked - unmarked;
  const double share = marked / n;
  const double variance = draws * share * ((n - marked) / n) * (n - draws) / (n - 1);
  const double width = 1.7155277699214135 * std::sqrt(variance + 0.5) + 0.8989161620588988;
  const double centre = std::fma(draws, share, -mode) + 0.5;
  const double tilt = std::log((undrawn + 1) * (unmarked + 1) / ((mode + 1) * (neither + 1)));
  for (;;) {
    const double u = stream.uniform();
    const double step = std::floor(centre + width * (stream.uniform() - 0.5) / u);
    if (step < -std::min(mode, neither) || step > std::min(undrawn, unmarked)) continue;
    const double log_ratio = step * tilt - log_factorial_excess(mode, step) -
                             log_factorial_excess(neither, step) - log_factorial_excess(undrawn, -step) -
                             log_factorial_excess(unmarked, -step);
    if (2 * std::log(u) <= log_ratio) return static_cast<Count>(mode + step);
  }
}
}  // namespace inercia
