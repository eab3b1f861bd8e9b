#pragma once
#include <optional>
#include <span>
#include <vector>

#include "inercia/factor/replicate_points.hpp"
#include "inercia/resample/bootstrap.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
struct BootstrapRequest {
  Unit unit;
  Deviation deviation;  // What the output follows, if it follows the points.
  BootstrapOutput output;
};

/// The analysis of a replicate table, for `Bootstrap`.
template <class Table, class Spectrum>
class TableReplicate {
 public:
  /// `observed` must outlive this.
  TableReplicate(const AxesOf<Table>& observed, const BootstrapRequest& request)
      : spectrum_(observed.table->rows(), observed.table->cols(),
                  request.output.follow && request.deviation != Deviation::kPartial ? observed.vectors.rows()
                                                                                    : request.output.axes,
                  request.output.axes, observed.geometry),
        points_(observed, request.output.axes, request.deviation, request.unit),
        size_(request.output.axes + 1) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<Lanes>& totals() const { return spectrum_.totals(); }
  [[nodiscard]] const std::vector<Lanes>& weights() const { return points_.weights(); }

  template <class Draw>
  std::span<const Lanes> evaluate(const Draw& table, Pacer& pacer) {
    return spectrum_.evaluate(table, pacer);
  }

  template <class Draw>
  const LaneMatrix& locate(const Draw& table, Lanes active, Pacer& pacer) {
    return points_.locate(table, spectrum_, active, pacer);
  }

 private:
  Spectrum spectrum_;
  ReplicatePoints<Table> points_;
  Index size_;
};

/// The observed table has no more rows than columns, no empty line, and whole counts if they are the unit.
inline PointSums bootstrap_table(const Plan& plan, const ObservedAxes& observed,
                                 const BootstrapRequest& request, Watch& watch) {
  const Matrix& table = *observed.table;
  const TableReplicate<Matrix, TableSpectrum> analysis(observed, request);
  Pacer pacer(watch);
  if (request.unit != Unit::kCounts) {
    return run_bootstrap(plan, WholeLines(table, request.unit == Unit::kRows, pacer), analysis,
                         request.output, watch);
  }
  require(table.sum() <= kMaxTotal, "the total count must be at most 1e15");
  const SharedMultinomial law(static_cast<Count>(table.sum()), flattened(table), pacer);
  return run_bootstrap(plan, CountTables(table.rows(), table.cols(), law), analysis, request.output, watch);
}
}  // namespace inercia
