// One SIMD register of doubles, with the few operations that the compiler's vector types lack.
#pragma once
#include <bit>
#include <cmath>
#include <cstring>

#include "inercia/base/types.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace inercia {
#ifdef __AVX512F__
inline constexpr Index kLanes = 8;
#elif defined(__AVX2__)
inline constexpr Index kLanes = 4;
#else
inline constexpr Index kLanes = 2;
#endif

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
/// The result of a comparison: all bits set in the lanes where it holds.
using LaneMask = decltype(Lanes{} < Lanes{});

[[nodiscard]] inline Lanes broadcast(double value) { return value - Lanes{}; }

[[nodiscard]] inline Lanes load(const double* source) {
  Lanes loaded;
  std::memcpy(&loaded, source, sizeof loaded);
  return loaded;
}

inline void store(double* target, Lanes value) { std::memcpy(target, &value, sizeof value); }

/// Keeps a value that several products use in a register, where the compiler would load it for each.
[[nodiscard, gnu::always_inline]] inline Lanes in_register(Lanes value) {
#ifdef __x86_64__
  asm("" : "+x"(value));
#endif
  return value;
}

[[nodiscard]] inline Lanes select(LaneMask mask, Lanes yes, Lanes no) {
  return std::bit_cast<Lanes>((std::bit_cast<LaneMask>(yes) & mask) | (std::bit_cast<LaneMask>(no) & ~mask));
}

[[nodiscard]] inline bool any(LaneMask mask) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  return _mm256_movemask_pd(std::bit_cast<Lanes>(mask)) != 0;
#else
  std::int64_t bits = 0;
  for (Index lane = 0; lane < kLanes; ++lane) bits |= mask[lane];
  return bits != 0;
#endif
}

/// a * b + c, fused where the instruction set can.
[[nodiscard]] inline Lanes multiply_add(Lanes a, Lanes b, Lanes c) {
#ifdef __AVX512F__
  return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return a * b + c;
#endif
}

[[nodiscard]] inline Lanes sqrt(Lanes value) {
#ifdef __AVX512F__
  return _mm512_sqrt_pd(value);
#elif defined(__AVX2__)
  return _mm256_sqrt_pd(value);
#else
  return Lanes{std::sqrt(value[0]), std::sqrt(value[1])};
#endif
}

[[nodiscard]] inline Lanes abs(Lanes value) {
  return std::bit_cast<Lanes>(std::bit_cast<LaneMask>(value) & INT64_MAX);
}

[[nodiscard]] inline Lanes min(Lanes a, Lanes b) { return a < b ? a : b; }
[[nodiscard]] inline Lanes max(Lanes a, Lanes b) { return a > b ? a : b; }

/// 1 / value where value is positive, and 0 elsewhere.
[[nodiscard]] inline Lanes inverse_or_zero(Lanes value) { return select(value > 0, 1 / value, Lanes{}); }

[[nodiscard]] inline double inverse_or_zero(double value) { return value > 0 ? 1 / value : 0; }

[[nodiscard]] inline double sum(Lanes value) {
  double total = 0;
  for (Index lane = 0; lane < kLanes; ++lane) total += value[lane];
  return total;
}
}  // namespace inercia
