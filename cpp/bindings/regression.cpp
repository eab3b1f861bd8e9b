#include "bindings/columns.hpp"
#include "bindings/design.hpp"
#include "inercia/models/drawn_rows.hpp"
#include "inercia/models/least_squares.hpp"
#include "inercia/models/logistic.hpp"
#include "inercia/models/score_test.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia::bindings {
namespace {
using Simulation = std::pair<Count, IndexVector>;
/// (residuals, given, tested, unit_ends)
using NullTuple = std::tuple<Vector, Matrix, Matrix, IndexVector>;

NullModel as_null_model(NullTuple fields) {
  auto& [residuals, given, tested, ends] = fields;
  const Index rows = residuals.size();
  require(rows > 0 && rows < INT32_MAX && given.rows() > 0 && tested.rows() > 0 && given.cols() == rows &&
              tested.cols() == rows,
          "need columns to test and columns given, with an entry for each residual");
  Index begin = 0;
  for (const Index end : ends) require(std::exchange(begin, end) < end, "each unit needs a row");
  require(ends.size() == 0 || begin == rows, "the units must hold all the rows");
  return {std::move(residuals), std::move(given), std::move(tested), std::move(ends)};
}

double score_statistic(NullTuple fields, bool robust) {
  const NullModel model = as_null_model(std::move(fields));
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    LaneMatrix observed(1, model.residuals.size());
    std::ranges::transform(model.residuals, observed.row(0), broadcast);
    return static_cast<double>(ScoreStatistic(model, robust).evaluate(observed, pacer)[0][0]);
  });
}

Simulation simulate_scores(const PlanTuple& plan, NullTuple fields, bool robust, MatrixOutput values,
                           const Vector& thresholds, Count enough, py::handle progress) {
  const NullModel model = as_null_model(std::move(fields));
  return run_unlocked(
      [&](Watch& watch) {
        return simulate(as_plan(plan), RearrangedResiduals(model), ScoreStatistic(model, robust),
                        {values, thresholds, enough}, watch);
      },
      progress);
}

Simulation bootstrap_regressions(const PlanTuple& plan, const Matrix& whitened, const DesignTuple& fields,
                                 const Matrix& triangle, const Vector& means,
                                 const std::vector<Equation>& equations, bool standardized,
                                 MatrixOutput values, const Vector& thresholds, Count enough,
                                 py::handle progress) {
  const SurveyDesign design = as_design(fields, whitened.rows());
  const Index size = whitened.cols();
  require(triangle.rows() == size && triangle.cols() == size && means.size() == size && !equations.empty(),
          "need a mean and a line of the triangle for each column, and an equation");
  for (const auto& [predictors, response] : equations) {
    require(0 < predictors && predictors <= response && response < size,
            "a response must follow its predictors");
  }
  return run_unlocked(
      [&](Watch& watch) {
        const auto run = [&](const auto& scheme) {
          return simulate(as_plan(plan), scheme, Regressions(triangle, means, equations, standardized),
                          {values, thresholds, enough}, watch);
        };
        Pacer pacer(watch);
        return DrawnRows::suits(whitened, design) ? run(DrawnRows(whitened, design))
                                                  : run(ResampledMoments(whitened, design, pacer));
      },
      progress);
}

std::tuple<Matrix, Vector, double> sum_logistic(const ColumnArrays& arrays, VectorView centre,
                                                VectorView signed_weights, VectorView coefficients,
                                                bool triangular, Index threads) {
  const Columns data = as_columns(arrays);
  require(centre.size() == data.cols() && coefficients.size() == data.cols() + 1,
          "need a centre and a coefficient for each column, after the constant's");
  require(signed_weights.size() == data.rows(), "need a weight for each row");
  const OutcomeRows rows{&data, centre.data(), signed_weights.data()};
  const auto sums = triangular ? &logistic_sums<Triangle> : &logistic_sums<CrossProducts>;
  return run_unlocked([&](Watch& watch) { return sums(rows, coefficients, threads, watch); });
}

Simulation bootstrap_logistic(const PlanTuple& plan, const Matrix& columns, const DesignTuple& fields,
                              const Vector& start, MatrixOutput values, const Vector& thresholds,
                              Count enough, py::handle progress) {
  const SurveyDesign design = as_design(fields, columns.cols());
  require(start.size() > 0 && start.size() == columns.rows(), "need a start for each coefficient");
  return run_unlocked(
      [&](Watch& watch) {
        Pacer pacer(watch);
        return simulate(as_plan(plan), ReplicateWeights(design, pacer), LogisticFits(columns, start),
                        {values, thresholds, enough}, watch);
      },
      progress);
}

void bind_regression(py::module_& m) {
  m.def("score_statistic", &score_statistic);
  m.def("simulate_scores", &simulate_scores);
  m.def("bootstrap_regressions", &bootstrap_regressions);
  m.def("logistic_sums", &sum_logistic);
  m.def("bootstrap_logistic", &bootstrap_logistic);
}

const Binder binder(bind_regression);
}  // namespace
}  // namespace inercia::bindings
