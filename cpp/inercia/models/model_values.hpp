// A regression on components is written once for a Value: Lanes, for a model in each lane, or a double, for
// one model whose loops over cells fill the register instead.
#pragma once
#include <array>
#include <type_traits>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia::components {
using inercia::add_multiple, inercia::dot, inercia::multiply_add, inercia::abs, inercia::sqrt, std::abs,
    std::sqrt;

/// Working memory by rows. It starts as zeros, and so does a copy.
template <class Value>
class Values {
 public:
  Values(Index rows, Index cols) : rows_(rows), cols_(cols), entries_(rows * cols) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Value* row(Index i) { return entries_.data() + i * cols_; }
  [[nodiscard]] const Value* row(Index i) const { return entries_.data() + i * cols_; }
  [[nodiscard]] Value& operator()(Index i, Index j) { return row(i)[j]; }
  [[nodiscard]] const Value& operator()(Index i, Index j) const { return row(i)[j]; }

 private:
  Index rows_, cols_;
  Scratch<Value> entries_;
};

template <class Value>
[[nodiscard]] Value constant(double value) {
  return value - Value{};
}

template <class Mask, class Value>
[[nodiscard]] Value choose(Mask mask, Value yes, Value no) {
  return mask ? yes : no;
}

[[nodiscard]] inline double multiply_add(double a, double b, double c) { return a * b + c; }

/// Sums `term(read)` over a range, where `read(pointer)` gives the Lanes at the present place.
template <class Value, class Term>
[[nodiscard]] Value sum_over(Index size, const Term& term) {
  constexpr Index kStep = std::is_same_v<Value, Lanes> ? 1 : kLanes;
  const auto at = [](Index i) {
    return [i](const Value* values) { return load(reinterpret_cast<const double*>(values + i)); };
  };
  std::array<Lanes, 4> sums{};
  Index i = 0;
  for (; i + 4 * kStep <= size; i += 4 * kStep) {
    for (Index part = 0; part < 4; ++part) sums[part] += term(at(i + part * kStep));
  }
  for (; i + kStep <= size; i += kStep) sums[0] += term(at(i));
  const Lanes total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  if constexpr (kStep == 1) {
    return total;
  } else {
    double rest = 0;
    for (; i < size; ++i) rest += term([i](const double* values) { return values[i]; });
    return sum(total) + rest;
  }
}

[[nodiscard]] inline double dot(const double* a, const double* b, Index size) {
  return sum_over<double>(size, [=](auto read) { return read(a) * read(b); });
}

template <class Value>
[[nodiscard]] Value weighted_dot(const Value* weights, const Value* a, const Value* b, Index size) {
  return sum_over<Value>(size, [=](auto read) { return read(weights) * read(a) * read(b); });
}

inline void add_multiple(double* __restrict target, double factor, const double* source, Index size) {
  for (Index i = 0; i < size; ++i) target[i] += factor * source[i];
}

[[nodiscard]] inline Lanes in_lanes(double value) { return broadcast(value); }
[[nodiscard]] inline Lanes in_lanes(Lanes value) { return value; }
inline void assign(double& target, Lanes value) { target = value[0]; }
inline void assign(Lanes& target, Lanes value) { target = value; }
}  // namespace inercia::components
