// The bootstrap of a table: each replicate's eigenvalues, and a fixed amount about its points.
#pragma once
#include <optional>
#include <utility>
#include <vector>

#include "inercia/factor/replicate_points.hpp"
#include "inercia/resample/moments.hpp"
#include "inercia/resample/recording.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
struct BootstrapRequest {
  Index shown;  // The axes whose eigenvalues and points are wanted.
  Unit unit;
  std::optional<Deviation> deviation;  // Without one, points are not located.
  MatrixOutput spectra;                // For each replicate: the total inertia, then the eigenvalues.
  IndexVector stored_axes;
  MatrixOutput stored;  // No rows, or for each replicate and point: its weight, then its `stored_axes`.
};

struct BootstrapSums {
  Vector vanished;  // How often each point had no counts.
  Matrix moments;   // As PointMoments gives them.
};

template <class Table, class Analysis>
class BootstrapOf {
 public:
  BootstrapOf(const AxesOf<Table>& observed, BootstrapRequest request)
      : request_(std::move(request)),
        spectrum_(observed.table->rows(), observed.table->cols(),
                  request_.deviation.value_or(Deviation::kPartial) == Deviation::kPartial
                      ? request_.shown
                      : observed.vectors.rows(),
                  request_.shown, observed.geometry),
        vanished_(observed.totals.size()),
        moments_(request_.deviation ? observed.totals.size() : 0, request_.shown) {
    if (request_.deviation) points_.emplace(observed, request_.shown, *request_.deviation, request_.unit);
  }

  template <class Draw>
  void add(const Draw& table, const Batch& batch, Pacer& pacer) {
    record(spectrum_.evaluate(table, pacer), batch, request_.spectra);
    const Lanes active = batch.weights();
    for (std::size_t i = 0; i < vanished_.size(); ++i) {
      vanished_[i] += select(spectrum_.totals()[i] > 0, Lanes{}, active);
    }
    if (!points_) return;
    const LaneMatrix& deviations = points_->locate(table, spectrum_, active, pacer);
    moments_.add(deviations, points_->weights().data(), pacer);
    if (request_.stored.rows() == 0) return;
    kept_.clear();
    for (Index i = 0; i < deviations.cols(); ++i) {
      kept_.push_back(points_->weights()[i]);
      for (const Index k : request_.stored_axes) kept_.push_back(deviations(k, i));
    }
    record(kept_, batch, request_.stored);
  }

  BootstrapSums take() {
    Vector vanished(vanished_.size());
    for (Index i = 0; i < vanished.size(); ++i) vanished(i) = sum(std::exchange(vanished_[i], Lanes{}));
    return {vanished, moments_.take()};
  }

 private:
  BootstrapRequest request_;
  Analysis spectrum_;
  std::vector<Lanes> vanished_, kept_;
  PointMoments moments_;
  std::optional<ReplicatePoints<Table>> points_;
};
using TableBootstrap = BootstrapOf<Matrix, TableSpectrum>;

template <class Scheme, class Statistic>
BootstrapSums run_bootstrap(const Plan& plan, const Scheme& scheme, Statistic statistic, Watch& watch) {
  BootstrapSums sums = statistic.take();
  const auto fold = [&](const BootstrapSums& more) {
    sums.vanished += more.vanished;
    sums.moments += more.moments;
    return true;
  };
  run_replicates(plan, scheme, statistic, fold, watch);
  return sums;
}

/// The observed table has no more rows than columns, no empty line, and whole counts if they are the unit.
inline BootstrapSums bootstrap_table(const Plan& plan, const ObservedAxes& observed,
                                     const BootstrapRequest& request, Watch& watch) {
  const Matrix& table = *observed.table;
  Pacer pacer(watch);
  if (request.unit != Unit::kCounts) {
    return run_bootstrap(plan, WholeLines(table, request.unit == Unit::kRows, pacer),
                         TableBootstrap(observed, request), watch);
  }
  require(table.sum() <= kMaxTotal, "the total count must be at most 1e15");
  const SharedMultinomial law(static_cast<Count>(table.sum()), flattened(table), pacer);
  return run_bootstrap(plan, CountTables(table.rows(), table.cols(), law), TableBootstrap(observed, request),
                       watch);
}
}  // namespace inercia
