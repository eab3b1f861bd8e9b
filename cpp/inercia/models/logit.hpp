// What one row adds to a logistic likelihood, in lanes, to full precision however extreme its log odds.
#pragma once
#include <array>
#include <bit>
#include <numbers>

#include "inercia/base/lanes.hpp"

namespace inercia {
namespace detail {
/// Horner's rule on the even and the odd terms apart, which halves the wait.
template <std::size_t kTerms>
[[nodiscard, gnu::always_inline]] inline Lanes polynomial(Lanes x, const std::array<double, kTerms>& terms) {
  static_assert(kTerms % 2 == 0);
  const Lanes square = x * x;
  Lanes even = broadcast(terms[kTerms - 2]);
  Lanes odd = broadcast(terms[kTerms - 1]);
#pragma GCC unroll 8
  for (std::size_t k = kTerms - 2; k > 0; k -= 2) {
    even = multiply_add(even, square, broadcast(terms[k - 2]));
    odd = multiply_add(odd, square, broadcast(terms[k - 1]));
  }
  return multiply_add(odd, x, even);
}

/// exp(x) for x from -700 to 0, as a power of two times Taylor's series.
[[nodiscard, gnu::always_inline]] inline Lanes exp_of_negative(Lanes x) {
  static constexpr auto kTerms = [] {
    std::array<double, 14> terms{1};
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] / static_cast<double>(k);
    return terms;
  }();
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest whole number in the last bits.
  // These add up to log 2, and the high part is short enough to have exact multiples.
  constexpr double kLogLow = 0x1.a39ef35793c76p-33;
  constexpr double kLogHigh = std::numbers::ln2 - kLogLow;
  const Lanes rounded = x * std::numbers::log2e + kRounder;
  const Lanes power = rounded - kRounder;
  const LaneMask exponent = ((std::bit_cast<LaneMask>(rounded) + 1023) & 2047) << 52;
  return polynomial(x - power * kLogHigh - power * kLogLow, kTerms) * std::bit_cast<Lanes>(exponent);
}

/// log(1 + x) for x from 0 to 1, as 2 atanh(x / (2 + x)).
[[nodiscard, gnu::always_inline]] inline Lanes log_of_one_plus(Lanes x) {
  static constexpr auto kTerms = [] {
    std::array<double, 16> terms{};
    for (std::size_t k = 0; k < terms.size(); ++k) terms[k] = 2 / static_cast<double>(2 * k + 1);
    return terms;
  }();
  const Lanes ratio = x / (2 + x);
  return ratio * polynomial(ratio * ratio, kTerms);
}
}  // namespace detail

/// With p the chance of the outcome that was observed: 1 - p, p (1 - p), and -log p.
struct Logit {
  Lanes miss, variance, loss;

  /// `margin` is the log odds of that outcome.
  [[nodiscard, gnu::always_inline]] static Logit at(Lanes margin) {
    const Lanes odds = detail::exp_of_negative(max(-abs(margin), broadcast(-700)));
    const Lanes larger = 1 / (1 + odds);
    const Lanes smaller = odds * larger;
    return {select(margin > 0, smaller, larger), smaller * larger,
            detail::log_of_one_plus(odds) + max(-margin, Lanes{})};
  }
};
}  // namespace inercia
