// What the bootstrap of a table needs to know about sparse ones.
#pragma once
#include "inercia/factor/sparse_spectrum.hpp"
#include "inercia/factor/table_bootstrap.hpp"

namespace inercia {
[[nodiscard]] inline Vector point_totals(const SparseRows& table) {
  Watch unwatched([](Count /*done*/) {});
  Pacer pacer(unwatched);
  return point_totals(table, pacer);
}

/// Adds to each point of `out` its cells times the other side's `scores`, in the lanes that `mask` holds 1
/// in.
template <class Scores>
void add_weighted(const SparseRows& table, Lanes mask, Scores scores, LaneMatrix& out, Pacer& pacer) {
  const Index rows = table.rows();
  for (Index k = 0; k < out.rows(); ++k) {
    table.for_each(pacer, [&](Index i, Index j, Count at) {
      const Lanes cell = mask * table.values[at];
      out(k, i) += cell * scores(k, rows + j);
      out(k, rows + j) += cell * scores(k, i);
    });
  }
}

template <class Scores>
void weighted_sums(const SparseRows& table, Scores scores, LaneMatrix& out, Pacer& pacer) {
  std::fill_n(out.row(0), out.rows() * out.cols(), Lanes{});
  add_weighted(table, broadcast(1), scores, out, pacer);
}

template <class Scores>
void weighted_sums(SparseDraw tables, Scores scores, LaneMatrix& out, Pacer& pacer) {
  std::fill_n(out.row(0), out.rows() * out.cols(), Lanes{});
  for (Index lane = 0; lane < std::ssize(tables); ++lane) {
    Lanes mask{};
    mask[lane] = 1;
    add_weighted(tables[lane].view(), mask, scores, out, pacer);
  }
}

/// The observed table has no more columns than rows, no empty line, and whole counts if they are the unit.
inline PointSums bootstrap_table(const Plan& plan, const AxesOf<SparseRows>& observed,
                                 const BootstrapRequest& request, Watch& watch) {
  Pacer pacer(watch);
  return run_bootstrap(plan, SparseTables(ResampledCells(*observed.table, request.unit, pacer)),
                       TableReplicate<SparseRows, SparseSpectrum>(observed, request), request.output, watch);
}
}  // namespace inercia
