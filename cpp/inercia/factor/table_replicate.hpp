#pragma once
#include <optional>
#include <span>

#include "inercia/factor/replicate_points.hpp"

namespace inercia {
/// The correspondence analysis of a replicate table, as an analysis for `Bootstrap`.
class TableReplicate {
 public:
  /// Without a `deviation`, points cannot be located. `observed` must outlive this.
  TableReplicate(const ObservedAxes& observed, Index shown, std::optional<Deviation> deviation, Unit unit)
      : spectrum_(
            observed.table->rows(), observed.table->cols(),
            deviation.value_or(Deviation::kPartial) == Deviation::kPartial ? shown : observed.vectors.rows(),
            shown),
        points_(observed, shown, deviation.value_or(Deviation::kPartial), unit) {}

  [[nodiscard]] Index size() const { return spectrum_.size(); }
  [[nodiscard]] const std::vector<Lanes>& totals() const { return spectrum_.totals(); }
  [[nodiscard]] const std::vector<Lanes>& weights() const { return points_.weights(); }

  std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& pacer) {
    return spectrum_.evaluate(table, pacer);
  }

  const LaneMatrix& locate(const LaneMatrix& table, Lanes active, Pacer& pacer) {
    return points_.locate(table, spectrum_, active, pacer);
  }

 private:
  TableSpectrum spectrum_;
  ReplicatePoints points_;
};
}  // namespace inercia
