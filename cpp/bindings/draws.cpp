// The draws themselves, for statistics that are computed in Python.
#include <variant>

#include "bindings/design.hpp"
#include "inercia/cluster/shuffled_groups.hpp"
#include "inercia/resample/arrangements.hpp"

namespace inercia::bindings {
namespace {
struct KeptDraws {
  MatrixOutput rows;

  void add(const LaneMatrix& draw, const Batch& batch, Pacer& /*pacer*/) {
    const auto lanes = Matrix::Map(reinterpret_cast<const double*>(draw.row(0)), draw.cols(), kLanes);
    rows.middleRows(batch.offset, batch.active) = lanes.leftCols(batch.active).transpose();
  }
  void add(const MatrixOf<Index>& draw, const Batch& batch, Pacer& /*pacer*/) {
    rows.middleRows(batch.offset, batch.active) = draw.topRows(batch.active).cast<double>();
  }
  static std::monostate take() { return {}; }
};

template <class MakeScheme>
void keep_draws(const PlanTuple& fields, Index width, MatrixOutput out, const MakeScheme& make_scheme) {
  const Plan plan = as_plan(fields);
  require(width > 0 && out.rows() == plan.count && out.cols() == width,
          "need an output of replicates by items");
  run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    run_replicates(plan, make_scheme(pacer), KeptDraws{out}, [](std::monostate) { return true; }, watch);
  });
}

void weight_draws(const PlanTuple& plan, const DesignTuple& fields, MatrixOutput out) {
  const SurveyDesign design = as_design(fields, out.cols());
  keep_draws(plan, out.cols(), out, [&](Pacer& pacer) { return ReplicateWeights(design, pacer); });
}

void shuffle_draws(const PlanTuple& plan, const IndexVector& items, MatrixOutput out) {
  keep_draws(plan, items.size(), out, [&](Pacer& /*pacer*/) { return Shuffles(items); });
}

void arrangement_draws(const PlanTuple& plan, const IndexVector& sizes, Count count, MatrixOutput out) {
  require(sizes.size() > 0 && sizes.minCoeff() > 0 && sizes.maxCoeff() <= out.cols() && count > 0 &&
              count <= INT64_MAX / out.cols(),
          "need positive sizes, and few enough orders to number");
  keep_draws(plan, sizes.sum(), out, [&](Pacer& /*pacer*/) { return EveryArrangement(sizes, count); });
}

void bind_draws(py::module_& m) {
  m.def("weight_draws", &weight_draws);
  m.def("shuffle_draws", &shuffle_draws);
  m.def("arrangement_draws", &arrangement_draws);
}

const Binder binder(bind_draws);
}  // namespace
}  // namespace inercia::bindings
