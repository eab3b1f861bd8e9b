#include <cfloat>

#include "bindings/columns.hpp"
#include "bindings/design.hpp"
#include "inercia/linalg/row_projection.hpp"
#include "inercia/resample/moment_scheme.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia::bindings {
namespace {
/// Empty weights or groups are none.
template <class Reduction>
std::vector<Matrix> reduce(const ColumnArrays& arrays, VectorView weights, IndexView groups,
                           const Matrix& centres, Index threads) {
  const Columns data = as_columns(arrays);
  require(centres.rows() > 0 && centres.cols() == data.cols(), "need a centre for each group and column");
  require(weights.size() == 0 ||
              (weights.size() == data.rows() && (weights.array() >= 0 && weights.array() <= DBL_MAX).all()),
          "need a finite weight of at least 0 for each row");
  require(groups.size() == 0 ||
              (groups.size() == data.rows() && groups.minCoeff() >= 0 && groups.maxCoeff() < centres.rows()),
          "need a group for each row, numbered from 0");
  const GroupedRows rows{&data,
                         {weights.size() > 0 ? weights.data() : nullptr, weights.size(), 1, 1, 1},
                         groups.size() > 0 ? groups.data() : nullptr,
                         &centres};
  return run_unlocked([&](Watch& watch) { return reduce_rows<Reduction>(rows, threads, watch); });
}

void project(const ColumnArrays& arrays, VectorView centre, MatrixView matrix, VectorView metric,
             MatrixOutput scores, Eigen::Ref<Vector> squares, Index threads) {
  const Columns data = as_columns(arrays);
  require(data.cols() > 0 && centre.size() == data.cols() && matrix.rows() == data.cols(),
          "need a centre and a row of the matrix for each column");
  require(scores.cols() == data.rows() && scores.rows() == matrix.cols(),
          "need a column of scores for each row");
  require(metric.size() == 0 || (metric.size() == data.cols() && squares.size() == data.rows()),
          "the metric needs an entry for each column");
  run_unlocked(
      [&](Watch& watch) { project_rows(data, centre, matrix, metric, scores, squares, threads, watch); });
}

IndexVector choose_largest(const ColumnArrays& arrays, VectorView centre, MatrixView matrix,
                           VectorView offsets, Index threads) {
  const Columns data = as_columns(arrays);
  require(data.cols() > 0 && centre.size() == data.cols() && matrix.rows() == data.cols(),
          "need a centre and a row of the matrix for each column");
  require(offsets.size() > 0 && offsets.size() == matrix.cols(), "need an offset for each score");
  IndexVector places(data.rows());
  run_unlocked([&](Watch& watch) { largest_scores(data, centre, matrix, offsets, places, threads, watch); });
  return places;
}

std::pair<Count, IndexVector> bootstrap_moments(const PlanTuple& plan, const Matrix& data,
                                                const DesignTuple& fields, MatrixOutput values,
                                                const Vector& thresholds, Count enough, py::handle progress) {
  const SurveyDesign design = as_design(fields, data.rows());
  return run_unlocked(
      [&](Watch& watch) {
        Pacer pacer(watch);
        return simulate(as_plan(plan), ResampledMoments(data, design, pacer), MomentValues(data.cols()),
                        {values, thresholds, enough}, watch);
      },
      progress);
}

void bind_moments(py::module_& m) {
  m.def("row_products", &reduce<CrossProducts>);
  m.def("row_triangles", &reduce<Triangle>);
  m.def("project_rows", &project);
  m.def("largest_scores", &choose_largest);
  m.def("bootstrap_moments", &bootstrap_moments);
}

const Binder binder(bind_moments);
}  // namespace
}  // namespace inercia::bindings
