#pragma once
#include <tuple>

#include "bindings/bindings.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia::bindings {
/// (seed, stream, first, count, threads)
using PlanTuple = std::tuple<Word, Word, Count, Count, Index>;

inline Plan as_plan(const PlanTuple& fields) {
  const auto& [seed, stream, first, count, threads] = fields;
  return {seed, stream, first, count, threads};
}
}  // namespace inercia::bindings
