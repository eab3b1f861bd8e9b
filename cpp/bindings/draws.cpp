// The draws themselves, for statistics that are computed in Python.
#include <type_traits>
#include <variant>

#include "bindings/design.hpp"
#include "inercia/cluster/shuffled_groups.hpp"
#include "inercia/resample/arrangements.hpp"

namespace inercia::bindings {
namespace {
struct KeptDraws {
  MatrixOutput rows;

  void add(const MatrixOf<Index>& draw, const Batch& batch, Pacer& /*pacer*/) {
    rows.middleRows(batch.offset, batch.active) = draw.topRows(batch.active).cast<double>();
  }
  static std::monostate take() { return {}; }
};

/// Weighs the units' counts as it takes them out of their lanes, which saves a pass over every replicate.
struct KeptWeights {
  MatrixOutput rows;
  const double* masses;
  const Index* unit_of_row;

  void add(const LaneMatrix& counts, const Batch& batch, Pacer& pacer) {
    const Lanes* drawn = counts.row(0);
    const Index width = rows.cols();
    const Index stride = rows.outerStride();
    double* first = rows.row(batch.offset).data();
    const auto write = [&](auto active) {
      for (Index i = 0; i < width; ++i) {
        const Lanes weights = masses[i] * drawn[unit_of_row[i]];
        for (Index lane = 0; lane < active; ++lane) first[lane * stride + i] = weights[lane];
      }
    };
    // A count that is known at compile time unrolls the lanes.
    if (batch.active == kLanes) {
      write(std::integral_constant<Index, kLanes>{});
    } else {
      write(batch.active);
    }
    pacer.spend(kLanes * width);
  }
  static std::monostate take() { return {}; }
};

template <class Kept, class MakeScheme>
void keep_draws(const PlanTuple& fields, Index width, const Kept& kept, const MakeScheme& make_scheme) {
  const Plan plan = as_plan(fields);
  require(width > 0 && kept.rows.rows() == plan.count && kept.rows.cols() == width,
          "need an output of replicates by items");
  run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    run_replicates(plan, make_scheme(pacer), kept, [](std::monostate) { return true; }, watch);
  });
}

void weight_draws(const PlanTuple& plan, const DesignTuple& fields, MatrixOutput out) {
  const SurveyDesign design = as_design(fields, out.cols());
  const Vector masses = design.drawn_masses();
  keep_draws(plan, out.cols(), KeptWeights{out, masses.data(), design.unit_of_row.data()},
             [&](Pacer& pacer) { return UnitCounts(design, pacer); });
}

void shuffle_draws(const PlanTuple& plan, const IndexVector& items, MatrixOutput out) {
  keep_draws(plan, items.size(), KeptDraws{out}, [&](Pacer& /*pacer*/) { return Shuffles(items); });
}

void arrangement_draws(const PlanTuple& plan, const IndexVector& sizes, Count count, MatrixOutput out) {
  require(sizes.size() > 0 && sizes.minCoeff() > 0 && sizes.maxCoeff() <= out.cols() && count > 0 &&
              count <= INT64_MAX / out.cols(),
          "need positive sizes, and few enough orders to number");
  keep_draws(plan, sizes.sum(), KeptDraws{out},
             [&](Pacer& /*pacer*/) { return EveryArrangement(sizes, count); });
}

void bind_draws(py::module_& m) {
  m.def("weight_draws", &weight_draws);
  m.def("shuffle_draws", &shuffle_draws);
  m.def("arrangement_draws", &arrangement_draws);
}

const Binder binder(bind_draws);
}  // namespace
}  // namespace inercia::bindings
