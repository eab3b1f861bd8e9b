#include "bindings/design.hpp"
#include "inercia/factor/latent_replicates.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia::bindings {
namespace {
/// (extraction, factors, floors, iterations)
using ExtractionTuple = std::tuple<Index, Index, Vector, Index>;
/// (rotation, normalize)
using RotationTuple = std::pair<Index, bool>;
/// (observed, factors, parameters, a row of (is_loading, row, column, parameter) for each cell, values)
using LayoutTuple = std::tuple<Index, Index, Index, MatrixOf<Index>, Vector>;
/// (rows or a root, their design or None, the degrees of freedom of normal samples)
using SourceTuple = std::tuple<Matrix, std::optional<DesignTuple>, Count>;

CommonFactors as_factors(const ExtractionTuple& fields, Index variables) {
  const auto& [extraction, factors, floors, iterations] = fields;
  require(extraction >= 0 && extraction <= static_cast<Index>(Extraction::kLikelihood), "unknown extraction");
  require(variables > 0 && factors >= 0 && factors <= variables && iterations >= 0,
          "need no more factors than variables");
  require(floors.size() == variables && (floors.array() > 0).all(),
          "need a positive floor for each variable");
  return {static_cast<Extraction>(extraction), factors, floors};
}

Rotator as_rotator(const RotationTuple& fields, Index factors, Index variables) {
  require(fields.first >= 0 && fields.first <= static_cast<Index>(Rotation::kOblimin), "unknown rotation");
  return {static_cast<Rotation>(fields.first), fields.second, factors, variables};
}

ModelLayout as_layout(const LayoutTuple& fields) {
  const auto& [observed, factors, parameters, cells, values] = fields;
  require(cells.cols() == 4 && cells.rows() == values.size(), "need four numbers and a value for each cell");
  ModelLayout layout{observed, factors, parameters, {}};
  for (Index c = 0; c < values.size(); ++c) {
    require(cells(c, 0) == 0 || cells(c, 0) == 1, "a cell is a loading or a covariance");
    layout.cells.push_back({cells(c, 0) != 0, cells(c, 1), cells(c, 2), cells(c, 3), values(c)});
  }
  layout.check();
  return layout;
}

LaneMatrix in_every_lane(const Matrix& square, Index size) {
  require(square.rows() == size && square.cols() == size, "need a row and a column for each variable");
  LaneMatrix lanes(size, size);
  broadcast_all(flattened(square), lanes.row(0));
  return lanes;
}

Matrix first_lane(const LaneMatrix& lanes) {
  return Matrix::NullaryExpr(lanes.rows(), lanes.cols(), [&](Index i, Index j) { return lanes(i, j)[0]; });
}

/// Puts the rows of `starts` in the lanes of `input`, and returns a row of what `solve` gives for each.
template <class Solve>
Matrix from_each_start(const Matrix& starts, Lanes* input, Index width, const Solve& solve) {
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    Matrix results(starts.rows(), width);
    MatrixOutput rows(results);
    for (Index first = 0; first < starts.rows(); first += kLanes) {
      const Batch batch{nullptr, first, std::min(kLanes, starts.rows() - first)};
      for (Index lane = 0; lane < kLanes; ++lane) {
        for (Index i = 0; i < starts.cols(); ++i) input[i][lane] = starts(first + lane % batch.active, i);
      }
      record(solve(pacer), batch, rows);
    }
    return results;
  });
}

/// For each start: the outcome, the discrepancy, the uniquenesses, the loadings and the iterations.
Matrix extract_factors(const Matrix& correlations, const ExtractionTuple& fields, const Matrix& starts) {
  const Index size = starts.cols();
  CommonFactors factors = as_factors(fields, size);
  const LaneMatrix matrix = in_every_lane(correlations, size);
  const Index cells = factors.loadings().rows() * size;
  std::vector<Lanes> values(kOutcomeValues + size + cells + 1);
  Lanes* uniquenesses = values.data() + kOutcomeValues;
  return from_each_start(starts, uniquenesses, std::ssize(values), [&](Pacer& pacer) {
    const LaneMask converged = factors.fit(matrix, uniquenesses, std::get<3>(fields), pacer);
    values[0] = outcome(converged, factors.improper());
    values[1] = factors.discrepancy();
    for (Index i = 0; i < size; ++i) uniquenesses[i] = factors.uniqueness(i);
    std::copy_n(factors.loadings().row(0), cells, uniquenesses + size);
    values.back() = factors.visited();
    return std::span<const Lanes>(values);
  });
}

/// For each start: the outcome, the complexity, the loadings and the factors' correlations.
Matrix rotate_factors(const RotationTuple& fields, Index factors, const Matrix& starts) {
  require(factors > 0 && starts.cols() > 0 && starts.cols() % factors == 0, "need loadings for each factor");
  Rotator rotator = as_rotator(fields, factors, starts.cols() / factors);
  std::vector<Lanes> values(kOutcomeValues + starts.cols() + factors * factors);
  return from_each_start(starts, rotator.loadings().row(0), std::ssize(values), [&](Pacer& pacer) {
    values[0] = outcome(rotator.rotate(~LaneMask{}, pacer), LaneMask{});
    values[1] = rotator.complexity();
    Lanes* rest = std::copy_n(rotator.loadings().row(0), starts.cols(), values.data() + kOutcomeValues);
    std::copy_n(rotator.correlations().row(0), factors * factors, rest);
    return std::span<const Lanes>(values);
  });
}

/// For each start: the values of `StructureRefit`, and the iterations.
Matrix fit_structure(const Matrix& covariances, const LayoutTuple& fields, const Vector& anchor,
                     Index iterations, const Matrix& starts) {
  const ModelLayout layout = as_layout(fields);
  require(starts.cols() == layout.parameters && iterations >= 0, "need a start for each parameter");
  const LaneMatrix sample = in_every_lane(covariances, layout.observed);
  StructureRefit refit(layout, anchor, iterations, false);
  std::vector<Lanes> values(refit.size() + 1);
  return from_each_start(starts, refit.parameters(), std::ssize(values), [&](Pacer& pacer) {
    std::ranges::copy(refit.fit(sample, pacer), values.begin());
    values.back() = refit.visited();
    return std::span<const Lanes>(values);
  });
}

/// The total effects, the covariances, and the lower triangle of the discrepancy's expected Hessian.
std::tuple<Matrix, Matrix, Matrix> describe_structure(const LayoutTuple& fields, const Vector& parameters) {
  const ModelLayout layout = as_layout(fields);
  require(parameters.size() == layout.parameters, "need a value for each parameter");
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    CovarianceStructure structure(layout);
    std::vector<Lanes> point(layout.parameters);
    LaneMatrix hessian(layout.parameters, layout.parameters);
    broadcast_all(parameters, point.data());
    structure.weigh(point.data(), pacer);
    structure.curvature(hessian, 0, pacer);
    return std::tuple{first_lane(structure.model().effects()), first_lane(structure.model().covariances()),
                      first_lane(hessian)};
  });
}

template <class Refit>
std::pair<Count, IndexVector> refit_replicates(const PlanTuple& plan, const SourceTuple& source,
                                               const Refit& refit, const Tally& tally, py::handle progress) {
  const Matrix& data = std::get<0>(source);
  std::optional<SurveyDesign> design;
  if (const auto& fields = std::get<1>(source)) design = as_design(*fields, data.rows());
  return run_unlocked(
      [&](Watch& watch) {
        Pacer pacer(watch);
        return simulate(as_plan(plan), ReplicateCovariances(data, design, std::get<2>(source), pacer), refit,
                        tally, watch);
      },
      progress);
}

std::pair<Count, IndexVector> refit_factors(const PlanTuple& plan, const SourceTuple& source,
                                            const ExtractionTuple& extraction, const Vector& start,
                                            const RotationTuple& rotation, const Matrix& observed,
                                            MatrixOutput values, const Vector& thresholds, Count enough,
                                            py::handle progress) {
  const Index size = std::get<0>(source).cols();
  require(start.size() == size && observed.cols() == size &&
              (observed.rows() == 0 || observed.rows() == std::get<1>(extraction)),
          "need a start for each variable, and its loading on each factor");
  const FactorRefit refit(as_factors(extraction, size), as_rotator(rotation, observed.rows(), size), start,
                          observed, std::get<3>(extraction));
  return refit_replicates(plan, source, refit, {values, thresholds, enough}, progress);
}

std::pair<Count, IndexVector> refit_structure(const PlanTuple& plan, const SourceTuple& source,
                                              const LayoutTuple& fields, const Vector& start,
                                              Index iterations, bool brief, MatrixOutput values,
                                              const Vector& thresholds, Count enough, py::handle progress) {
  const ModelLayout layout = as_layout(fields);
  require(std::get<0>(source).cols() == layout.observed && iterations >= 0,
          "need a column for each observed variable");
  return refit_replicates(plan, source, StructureRefit(layout, start, iterations, brief),
                          {values, thresholds, enough}, progress);
}

void bind_latent(py::module_& m) {
  m.def("extract_factors", &extract_factors);
  m.def("rotate_factors", &rotate_factors);
  m.def("fit_structure", &fit_structure);
  m.def("describe_structure", &describe_structure);
  m.def("refit_factors", &refit_factors);
  m.def("refit_structure", &refit_structure);
}

const Binder binder(bind_latent);
}  // namespace
}  // namespace inercia::bindings
