#include <pybind11/numpy.h>

#include "bindings/decomposition.hpp"
#include "bindings/table_arguments.hpp"
#include "inercia/factor/sparse_bootstrap.hpp"

namespace inercia::bindings {
namespace {
template <class Scalar>
using Array = py::array_t<Scalar, py::array::c_style>;
/// (starts, columns, values, width)
using SparseTuple = std::tuple<Array<Count>, Array<std::int32_t>, Array<double>, Index>;

SparseRows as_rows(const SparseTuple& fields) {
  const auto span = [](const auto& array) { return std::span(array.data(), array.size()); };
  const auto& [starts, columns, values, width] = fields;
  const SparseRows table{span(starts), span(columns), span(values), width};
  require(table.rows() > 0 && 0 < width && width <= INT32_MAX, "the matrix is empty or too wide");
  std::uint32_t largest = 0;
  for (const std::int32_t column : table.columns)
    largest = std::max(largest, static_cast<std::uint32_t>(column));
  require(table.starts.front() == 0 && std::ranges::is_sorted(table.starts) &&
              table.starts.back() == table.size() && columns.size() == table.size() &&
              std::cmp_less(largest, width),
          "the indices of the sparse matrix do not fit its shape");
  return table;
}

CentredSparse as_centred(const SparseTuple& cells, const Matrix& left, const Matrix& right) {
  const SparseRows table = as_rows(cells);
  require(left.rows() == table.rows() && right.rows() == table.cols() && left.cols() == right.cols(),
          "the part of low rank must have the matrix's shape");
  return {table, left, right};
}

template <class Work>
auto run_paced(const Work& work) {
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    return work(pacer);
  });
}

Vector totals(const SparseTuple& cells) {
  const SparseRows table = as_rows(cells);
  return run_paced([&](Pacer& pacer) { return point_totals(table, pacer); });
}

IndexVector blocks(const SparseTuple& cells) {
  const SparseRows table = as_rows(cells);
  return run_paced([&](Pacer& pacer) { return column_blocks(table, pacer); });
}

Vector residuals(const SparseTuple& cells, const Vector& scales, const Vector& roots,
                 Eigen::Ref<Vector> out) {
  const SparseRows table = as_rows(cells);
  require(scales.size() == table.rows() + table.cols() && roots.size() == scales.size() &&
              out.size() == table.size(),
          "need a scale and a root for each row and column, and an output for each cell");
  return run_paced([&](Pacer& pacer) {
    return standardize(table, scales, roots, std::span(out.data(), out.size()), pacer);
  });
}

Matrix product(const SparseTuple& cells, const Matrix& left, const Matrix& right) {
  const CentredSparse x = as_centred(cells, left, right);
  return run_paced([&](Pacer& pacer) { return cross_product(x, pacer); });
}

/// From all the eigenpairs of X'X if they are `given`.
Arrays svd(const SparseTuple& cells, const Matrix& left, const Matrix& right, bool transposed, Index count,
           double noise, VectorView masses, py::handle tie_break,
           std::optional<std::pair<Vector, Matrix>> given) {
  const CentredSparse x = as_centred(cells, left, right);
  const Decomposition request{x.cells.rows(), x.cells.cols(), transposed, count, noise, masses, tie_break};
  request.check();
  require(!given || (given->first.size() == request.cols && given->second.rows() == request.cols &&
                     given->second.cols() == request.cols),
          "need an eigenpair for each column");
  return run_paced([&](Pacer& pacer) {
    const Eigenpairs pairs = given ? Eigenpairs{std::move(given->first), std::move(given->second)}
                                   : leading_eigenpairs(x, count, Purpose::kFit, pacer);
    return request.finish(
        pairs, [&](MatrixView known) { return with_other_side(known, x.times(known, pacer), false); });
  });
}

template <class Sampler>
auto simulate_tables(const PlanTuple& plan, Index rows, Index cols, const Sampler& sampler, Index axes,
                     const GeometryTuple& geometry, const Tally& tally, Watch& watch) {
  require(0 <= axes && axes <= cols && cols <= rows && rows <= INT32_MAX,
          "need a tall table, and no more axes than columns");
  return simulate(as_plan(plan), SparseTables(sampler),
                  SparseSpectrum(rows, cols, axes, axes, as_geometry(geometry, rows, cols)), tally, watch);
}

auto simulate_shuffles(const PlanTuple& plan, IndexView rows, IndexView columns, Index axes,
                       const GeometryTuple& geometry, MatrixOutput values, VectorView thresholds,
                       Count enough, py::handle progress) {
  const auto work = [&](Watch& watch) {
    return simulate_tables(plan, rows.size(), columns.size(), ShuffledItems(rows, columns), axes, geometry,
                           {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_low_rank(const PlanTuple& plan, Count total, const Matrix& left, const Matrix& right,
                       Index axes, const GeometryTuple& geometry, MatrixOutput values, VectorView thresholds,
                       Count enough, py::handle progress) {
  require(left.size() > 0 && right.size() > 0 && left.cols() == right.cols(), "need two factors of one rank");
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return simulate_tables(plan, left.rows(), right.rows(), LowRankItems(total, left, right, pacer), axes,
                           geometry, {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

auto simulate_flips(const PlanTuple& plan, const SparseTuple& cells, const Matrix& left, const Matrix& right,
                    MatrixOutput values, VectorView thresholds, Count enough, py::handle progress) {
  const SparseRows table = as_rows(cells);
  require(left.rows() > 0 && right.rows() > 0 && left.cols() == table.rows() && right.cols() == table.cols(),
          "need at least one direction on each side, of the matrix's dimensions");
  const auto work = [&](Watch& watch) {
    return simulate(as_plan(plan), SparseTables(FlippedCells{table}), SparseLeadingShare(left, right),
                    {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

PointSums bootstrap_sparse(const PlanTuple& plan, int unit, const GeometryTuple& geometry,
                           const SparseTuple& table, const ObservedTuple& fit, Index axes,
                           MatrixOutput values, IndexView stored_axes, MatrixOutput stored,
                           py::handle progress) {
  return bootstrap(plan, unit, geometry, as_rows(table), fit, axes, values, stored_axes, stored, progress);
}

void bind_sparse(py::module_& m) {
  m.def("sparse_totals", &totals);
  m.def("sparse_blocks", &blocks);
  m.def("sparse_residuals", &residuals);
  m.def("sparse_cross_product", &product);
  m.def("suits_lanczos", &suits_lanczos);
  m.def("sparse_svd", &svd);
  m.def("simulate_shuffles", &simulate_shuffles);
  m.def("simulate_low_rank", &simulate_low_rank);
  m.def("simulate_sparse_flips", &simulate_flips);
  m.def("bootstrap_sparse", &bootstrap_sparse);
}

const Binder binder(bind_sparse);
}  // namespace
}  // namespace inercia::bindings
