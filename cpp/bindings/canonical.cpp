#include "bindings/plan.hpp"
#include "inercia/factor/canonical_test.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia::bindings {
namespace {
auto simulate_predictors(const PlanTuple& plan, const Matrix& predictors, const Vector& roots,
                         const Matrix& fixed, Index conditions, bool first_axis, MatrixOutput values,
                         VectorView thresholds, Count enough, py::handle progress) {
  require(predictors.size() > 0 && predictors.cols() == roots.size() && fixed.cols() == roots.size() &&
              roots.size() <= INT32_MAX,
          "need predictors, a weight and responses for each site");
  require(0 <= conditions && conditions < fixed.rows(), "need at least one response");
  const auto work = [&](Watch& watch) {
    return simulate(as_plan(plan), PermutedPredictors(predictors, roots, 1 + fixed.size() / 8),
                    ExplainedRatio(fixed, conditions, predictors.rows(), first_axis),
                    {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

void bind_canonical(py::module_& m) { m.def("simulate_predictors", &simulate_predictors); }

const Binder binder(bind_canonical);
}  // namespace
}  // namespace inercia::bindings
