#pragma once
#include "bindings/plan.hpp"
#include "inercia/resample/replicate_weights.hpp"

namespace inercia::bindings {
/// (masses, unit_of_row, copies, stratum_ends)
using DesignTuple = std::tuple<Vector, IndexVector, IndexVector, IndexVector>;

inline SurveyDesign as_design(const DesignTuple& fields, Index rows) {
  const auto& [masses, units, copies, ends] = fields;
  SurveyDesign design{masses, units, copies, ends};
  design.check(rows);
  return design;
}
}  // namespace inercia::bindings
