// What the searches need beyond `Lanes`: a register of floats as wide, and comparisons as bits.
#pragma once
#include <cstdint>
#include <cstring>

#include "inercia/base/lanes.hpp"

namespace inercia {
inline constexpr Index kFloatLanes = 2 * kLanes;
using FloatLanes = float __attribute__((vector_size(sizeof(Lanes))));

[[nodiscard]] inline FloatLanes broadcast_float(float value) { return value - FloatLanes{}; }

/// Rounds the lanes and writes them as `kLanes` floats.
inline void store_rounded(float* target, Lanes value) {
  using Rounded = float __attribute__((vector_size(sizeof(Lanes) / 2)));
  const Rounded rounded = __builtin_convertvector(value, Rounded);
  std::memcpy(target, &rounded, sizeof rounded);
}

[[nodiscard]] inline FloatLanes multiply_add(FloatLanes a, FloatLanes b, FloatLanes c) {
#ifdef __AVX512F__
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#else
  return a * b + c;
#endif
}

/// One bit for each lane, set unless a > b. So a NaN sets it.
[[nodiscard]] inline unsigned not_greater(FloatLanes a, FloatLanes b) {
#ifdef __AVX512F__
  return _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ);
#elif defined(__AVX2__)
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ));
#else
  const auto bits = ~(a > b) & decltype(a > b){1, 2, 4, 8};
  return bits[0] + bits[1] + bits[2] + bits[3];
#endif
}

[[nodiscard]] inline unsigned not_greater(Lanes a, Lanes b) {
#ifdef __AVX512F__
  return _mm512_cmp_pd_mask(a, b, _CMP_NGT_UQ);
#elif defined(__AVX2__)
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_NGT_UQ));
#else
  const LaneMask bits = ~(a > b) & LaneMask{1, 2};
  return static_cast<unsigned>(bits[0] + bits[1]);
#endif
}

/// The lowest `count` bits, for a count from 1 to 64.
[[nodiscard]] constexpr std::uint64_t low_bits(Index count) {
  return ~std::uint64_t{0} >> static_cast<unsigned>(64 - count);
}

/// Number k of those stored in consecutive registers.
[[nodiscard]] inline double entry(const Lanes* values, Index k) {
  return reinterpret_cast<const double*>(values)[k];
}
}  // namespace inercia
