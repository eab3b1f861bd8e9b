// One SIMD register of doubles, with the few operations that the compiler's vector types lack.
#pragma once
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "inercia/base/types.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace inercia {
#ifdef __AVX512F__
inline constexpr Index kLanes = 8;
#elif defined(__AVX2__)
inline constexpr Index kLanes = 4;
#else
inline constexpr Index kLanes = 2;
#endif

inline constexpr std::make_integer_sequence<Index, kLanes> kEachLane;
/// The vector registers that a tile of sums and its operands can fill.
inline constexpr Index kRegisters = kLanes == 8 ? 32 : 16;

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
/// The result of a comparison: all bits set in the lanes where it holds.
using LaneMask = decltype(Lanes{} < Lanes{});

using LaneCounts = LaneMask;
using LaneWords = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));
/// The low and then the high half of each lane.
using LaneHalves = std::uint32_t __attribute__((vector_size(sizeof(Lanes))));

[[nodiscard]] inline Lanes broadcast(double value) { return value - Lanes{}; }

[[nodiscard]] inline Lanes load(const double* source) {
  Lanes loaded;
  std::memcpy(&loaded, source, sizeof loaded);
  return loaded;
}

/// Two neighbouring numbers, in the halves of every lane.
[[nodiscard]] inline LaneHalves broadcast_pair(const std::uint32_t* source) {
  std::uint64_t pair = 0;
  std::memcpy(&pair, source, sizeof pair);
  return std::bit_cast<LaneHalves>(pair + LaneWords{});
}

inline void store(double* target, Lanes value) { std::memcpy(target, &value, sizeof value); }

/// Asks for the cache line `bytes` after `place`, which may lie past the end of its array.
inline void prefetch(const void* place, Index bytes) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(place) + bytes));
}

/// Keeps a value that several products use in a register, where the compiler would load it for each.
template <class Register>
[[nodiscard, gnu::always_inline]] inline Register in_register(Register value) {
#ifdef __x86_64__
  asm("" : "+v"(value));
#endif
  return value;
}

template <class Register>
[[nodiscard]] Register select(LaneMask mask, Register yes, Register no) {
  return std::bit_cast<Register>((std::bit_cast<LaneMask>(yes) & mask) |
                                 (std::bit_cast<LaneMask>(no) & ~mask));
}

/// Whether any lane has its sign bit set.
[[nodiscard]] inline bool any(LaneMask mask) {
#ifdef __AVX512F__
  return _mm512_movepi64_mask(std::bit_cast<__m512i>(mask)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_pd(std::bit_cast<Lanes>(mask)) != 0;
#elif defined(__SSE2__)
  return _mm_movemask_pd(std::bit_cast<Lanes>(mask)) != 0;
#else
  return (mask[0] | mask[1]) < 0;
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

/// The whole products of the low halves.
[[nodiscard]] inline LaneWords multiply_halves(LaneWords a, LaneWords b) {
#ifdef __AVX512F__
  return std::bit_cast<LaneWords>(_mm512_mul_epu32(std::bit_cast<__m512i>(a), std::bit_cast<__m512i>(b)));
#elif defined(__AVX2__)
  return std::bit_cast<LaneWords>(_mm256_mul_epu32(std::bit_cast<__m256i>(a), std::bit_cast<__m256i>(b)));
#elif defined(__SSE2__)
  return std::bit_cast<LaneWords>(_mm_mul_epu32(std::bit_cast<__m128i>(a), std::bit_cast<__m128i>(b)));
#else
  return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

/// For counts from 0 to 2^52. Written into the mantissa of 2^52, they convert together on any processor.
[[nodiscard]] inline Lanes as_doubles(LaneCounts counts) {
  return std::bit_cast<Lanes>(counts | std::bit_cast<Count>(0x1p52)) - 0x1p52;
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

namespace detail {
/// The lanes of `a` whose bit `kBit` is `kSet`, taking turns with those of `b` in runs of that length.
template <Index kBit, bool kSet, class Register, Index... kLane>
[[nodiscard]] Register alternate(Register a, Register b, std::integer_sequence<Index, kLane...> /*lanes*/) {
  return Register{((kLane & kBit) != 0 ? b : a)[(kLane & ~kBit) + (kSet ? kBit : 0)]...};
}
}  // namespace detail

/// Exchanges lane j of register i with lane i of register j.
template <class Register, Index kBit = 1>
[[gnu::always_inline]] inline void transpose(std::array<Register, kLanes>& square) {
#pragma GCC unroll 8
  for (Index i = 0; i < kLanes; ++i) {
    if ((i & kBit) != 0) continue;
    const Register first = square[i];
    square[i] = detail::alternate<kBit, false>(first, square[i + kBit], kEachLane);
    square[i + kBit] = detail::alternate<kBit, true>(first, square[i + kBit], kEachLane);
  }
  if constexpr (2 * kBit < kLanes) transpose<Register, 2 * kBit>(square);
}
}  // namespace inercia
