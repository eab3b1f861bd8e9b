#include "bindings/design.hpp"
#include "inercia/models/discriminant_replicates.hpp"
#include "inercia/resample/bootstrap.hpp"

namespace inercia::bindings {
namespace {
std::pair<Count, IndexVector> simulate_group_sums(const PlanTuple& plan, const Matrix& data,
                                                  const IndexVector& ends, const Matrix& removed, bool flip,
                                                  Count assignments, MatrixOutput values,
                                                  const Vector& thresholds, Count enough,
                                                  py::handle progress) {
  require(assignments >= 0 && assignments <= INT32_MAX, "too many assignments to list");
  const SortedRows rows(data, ends);
  const BetweenInertia measure(rows, removed);
  const Tally tally{values, thresholds, enough};
  return run_unlocked(
      [&](Watch& watch) {
        return flip ? simulate(as_plan(plan), FlippedSums(rows), measure, tally, watch)
                    : simulate(as_plan(plan), DealtSums(rows, assignments), measure, tally, watch);
      },
      progress);
}

PointSums bootstrap_discriminant(const PlanTuple& plan, const Matrix& residuals, const IndexVector& copies,
                                 const IndexVector& ends, const Matrix& points, const IndexVector& blocks,
                                 bool follow, bool loadings, Index axes, MatrixOutput values,
                                 const IndexVector& stored_axes, MatrixOutput stored, py::handle progress) {
  const Index rows = residuals.rows();
  require(copies.size() == rows, "need the number of copies of each row");
  const SurveyDesign design =
      as_design({Vector::Ones(rows), IndexVector::LinSpaced(rows, 0, rows - 1), copies, ends}, rows);
  DiscriminantFit fit{{residuals, ends}, Vector(ends.size()), points, blocks, loadings};
  for (Index g = 0; g < ends.size(); ++g) {
    fit.sizes(g) = copies.head(ends(g)).tail(ends(g) - fit.residuals.begin(g)).sum();
  }
  fit.check(axes);
  require(fit.sizes.sum() > 2 * ends.size(), "need a group of three rows or more");
  return run_unlocked(
      [&](Watch& watch) {
        Pacer pacer(watch);
        return run_bootstrap(as_plan(plan), ResampledMoments(residuals, design, pacer),
                             DiscriminantReplicates(fit, axes), {axes, follow, values, stored_axes, stored},
                             watch);
      },
      progress);
}

void bind_discriminant(py::module_& m) {
  m.def("simulate_group_sums", &simulate_group_sums);
  m.def("bootstrap_discriminant", &bootstrap_discriminant);
}

const Binder binder(bind_discriminant);
}  // namespace
}  // namespace inercia::bindings
