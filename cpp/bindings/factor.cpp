#include "bindings/table_arguments.hpp"
#include "inercia/factor/exact_test.hpp"
#include "inercia/factor/residuals.hpp"
#include "inercia/factor/test_measures.hpp"
#include "inercia/resample/pair_scheme.hpp"

namespace inercia::bindings {
namespace {
void require_wide(Index rows, Index cols) {
  require(0 < rows && rows <= cols, "need a wide, non-empty table");
}

std::tuple<Vector, Vector, bool> table_margins(MatrixView counts) {
  require(counts.size() > 0, "the table is empty");
  const py::gil_scoped_release unlocked;
  Margins totals = margins(counts);
  return {std::move(totals.rows), std::move(totals.columns), totals.valid};
}

std::pair<Vector, Vector> standardize_table(MatrixView counts, VectorView rows, VectorView columns,
                                            MatrixOutput out) {
  require(rows.size() == counts.rows() && columns.size() == counts.cols() && out.rows() == counts.rows() &&
              out.cols() == counts.cols(),
          "need one total for each row and column, and an output of the table's shape");
  const py::gil_scoped_release unlocked;
  return standardize(counts, rows, columns, out);
}

/// Measures tables by their spectrum, or by G if `axes` is None.
auto simulate_tables(const PlanTuple& plan, Index rows, Index cols, const CountTables::Sampler& sampler,
                     std::optional<Index> axes, const GeometryTuple& geometry, const Tally& tally,
                     Watch& watch) {
  require_wide(rows, cols);
  const CountTables tables(rows, cols, sampler);
  if (!axes) return simulate(as_plan(plan), tables, LikelihoodRatio(cols), tally, watch);
  require(0 <= *axes && *axes <= rows, "there cannot be more axes than rows or columns");
  return simulate(as_plan(plan), tables,
                  TableSpectrum(rows, cols, *axes, *axes, as_geometry(geometry, rows, cols)), tally, watch);
}

auto simulate_multinomial(const PlanTuple& plan, Count total, const Matrix& weights,
                          std::optional<Index> axes, const GeometryTuple& geometry, MatrixOutput values,
                          VectorView thresholds, Count enough, py::handle progress) {
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return simulate_tables(plan, weights.rows(), weights.cols(),
                           SharedMultinomial(total, flattened(weights), pacer), axes, geometry,
                           {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_fixed_margins(const PlanTuple& plan, IndexView rows, IndexView columns,
                            std::optional<Index> axes, const GeometryTuple& geometry, MatrixOutput values,
                            VectorView thresholds, Count enough, py::handle progress) {
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return simulate_tables(plan, rows.size(), columns.size(), FixedMargins(rows, columns, pacer), axes,
                           geometry, {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_pair_splits(const PlanTuple& plan, const MatrixOf<Count>& counts, const Matrix& weights,
                          Index axes, MatrixOutput values, VectorView thresholds, Count enough,
                          py::handle progress) {
  const Index size = counts.rows();
  require(size > 0 && counts.cols() == size && weights.rows() == size && weights.cols() == size &&
              0 <= axes && axes <= size,
          "need square counts and weights of one size, and no more axes than that");
  require(counts.minCoeff() >= 0 && counts.cast<double>().sum() <= kMaxTotal && weights.allFinite() &&
              weights.minCoeff() >= 0,
          "counts and weights must not be negative, and the counts must add up to at most 1e15");
  Geometry skew;
  skew.part = SquarePart::kSkew;
  const auto work = [&](Watch& watch) {
    return simulate(as_plan(plan), SplitPairs(counts, weights), TableSpectrum(size, size, axes, axes, skew),
                    {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_sign_flips(const PlanTuple& plan, const Matrix& matrix, const Matrix& left, const Matrix& right,
                         MatrixOutput values, VectorView thresholds, Count enough, py::handle progress) {
  require_wide(matrix.rows(), matrix.cols());
  require(
      left.rows() > 0 && right.rows() > 0 && left.cols() == matrix.rows() && right.cols() == matrix.cols(),
      "need at least one direction on each side, of the matrix's dimensions");
  const auto work = [&](Watch& watch) {
    return simulate(as_plan(plan), SignFlips(matrix), LeadingShare(left, right), {values, thresholds, enough},
                    watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_subsets(const PlanTuple& fields, MatrixView distances, Index size, bool every,
                      MatrixOutput values, VectorView thresholds, Count enough, py::handle progress) {
  const Index items = distances.rows();
  require(distances.cols() == items && 0 < size && size <= items,
          "need square distances, and a size that fits them");
  const auto work = [&](Watch& watch) {
    const Plan plan = as_plan(fields);
    const Tally tally{values, thresholds, enough};
    if (!every) return simulate(plan, RandomSubsets(items, size), Closeness(distances), tally, watch);
    const EverySubset subsets(items, size);
    require(plan.first <= subsets.count() - plan.count, "there are not that many subsets");
    return simulate(plan, subsets, Closeness(distances), tally, watch);
  };
  return run_unlocked(work, progress);
}

PointSums bootstrap_dense(const PlanTuple& plan, int unit, const GeometryTuple& geometry, const Matrix& table,
                          const ObservedTuple& fit, Index axes, MatrixOutput values, IndexView stored_axes,
                          MatrixOutput stored, py::handle progress) {
  require_wide(table.rows(), table.cols());
  return bootstrap(plan, unit, geometry, table, fit, axes, values, stored_axes, stored, progress);
}

std::optional<double> exact_p_value(const MatrixOf<Count>& table, Count budget) {
  require_wide(table.rows(), table.cols());
  require(table.rows() > 1 && table.minCoeff() >= 0 && table.cast<double>().sum() <= kMaxTotal,
          "need two rows or more, of non-negative counts that add up to at most 1e15");
  return run_unlocked([&](Watch& watch) { return ExactTest::p_value(table, budget, watch); });
}

void bind_factor(py::module_& m) {
  m.def("margins", &table_margins, array("counts"));
  m.def("standardize", &standardize_table, array("counts"), array("rows"), array("columns"), array("out"));
  m.def("simulate_multinomial", &simulate_multinomial);
  m.def("simulate_fixed_margins", &simulate_fixed_margins);
  m.def("simulate_pair_splits", &simulate_pair_splits);
  m.def("simulate_sign_flips", &simulate_sign_flips);
  m.def("simulate_subsets", &simulate_subsets);
  m.def("bootstrap_table", &bootstrap_dense);
  m.def("exact_p_value", &exact_p_value);
}

const Binder binder(bind_factor);
}  // namespace
}  // namespace inercia::bindings
