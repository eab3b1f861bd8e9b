#include "inercia/models/component_regression.hpp"

#include "bindings/design.hpp"
#include "inercia/resample/recording.hpp"

namespace inercia::bindings {
namespace {
using components::CovarianceDirections, components::Regression, components::RegressionRows;

/// (origins, predictors, scale, components, principal)
using ModelTuple = std::tuple<Vector, Index, bool, Index, bool>;

RegressionRows as_rows(MatrixView cells, const ModelTuple& fields) {
  const auto& [origins, predictors, scale, components, principal] = fields;
  require(predictors > 0 && predictors < origins.size() && origins.size() + 1 == cells.cols(),
          "need a column of ones, predictors and responses, with an origin for all but the first");
  require(components > 0 && components <= std::min(predictors, cells.rows()),
          "need at least one component, and no more than predictors or rows");
  return {cells, origins, predictors, scale};
}

Regression<Lanes> as_model(const RegressionRows& data, const ModelTuple& fields) {
  const auto& [origins, predictors, scale, count, principal] = fields;
  if (principal) return {data, count, components::PrincipalDirections(data, count)};
  return {data, count, CovarianceDirections<Lanes>(data, count)};
}

Matrix copied(const double* values, Index rows, Index cols) { return Matrix::Map(values, rows, cols); }

std::vector<Matrix> fit(MatrixView cells, const ModelTuple& fields, const std::optional<Matrix>& given) {
  const RegressionRows data = as_rows(cells, fields);
  const Index count = std::get<3>(fields);
  require(!given || (given->rows() == count && given->cols() == data.predictors),
          "need a direction for each component");
  return run_unlocked([&](Watch& watch) {
    using Directions = Regression<double>::Directions;
    Regression<double> model(data, count,
                             given ? Directions(components::GivenDirections{&*given})
                                   : Directions(CovarianceDirections<double>(data, count)));
    Pacer pacer(watch);
    model.fit(std::vector(cells.rows(), 1.0).data(), pacer, [](Index) {});
    const auto& x = model.predictors();
    return std::vector{copied(x.means(), 1, cells.cols() - 1),
                       copied(x.squares(), 1, cells.cols() - 1),
                       copied(x.scales(), 1, x.cols()),
                       copied(model.directions().row(0), count, x.cols()),
                       copied(model.rotations().row(0), count, x.cols()),
                       copied(model.slopes().row(0), count, data.responses())};
  });
}

Matrix errors(MatrixView cells, const ModelTuple& fields, const IndexVector& bounds, const Vector& kept,
              Index threads) {
  const RegressionRows data = as_rows(cells, fields);
  require(kept.size() > 0 && bounds.size() == kept.size() + 1 && bounds.minCoeff() >= 0 &&
              bounds.maxCoeff() <= cells.rows() && threads > 0,
          "need the bounds of each fold among the rows");
  return run_unlocked(
      [&](Watch& watch) { return fold_errors(as_model(data, fields), bounds, kept, threads, watch); });
}

/// Tells the engine that a replicate costs several passes over the cells.
struct Reweighting : ReplicateWeights {
  Count operations;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the engine is a template.
  [[nodiscard]] Count cost() const { return operations; }
};

std::pair<Count, IndexVector> bootstrap(const PlanTuple& plan, MatrixView cells, const ModelTuple& fields,
                                        const DesignTuple& design_fields, MatrixOutput values,
                                        const Vector& thresholds, Count enough, py::handle progress) {
  const RegressionRows data = as_rows(cells, fields);
  const SurveyDesign design = as_design(design_fields, cells.rows());
  return run_unlocked(
      [&](Watch& watch) {
        Pacer pacer(watch);
        return simulate(as_plan(plan), Reweighting{{design, pacer}, cells.size() * std::get<3>(fields)},
                        components::Coefficients(data, as_model(data, fields)), {values, thresholds, enough},
                        watch);
      },
      progress);
}

void bind_component_regression(py::module_& m) {
  m.def("fit_components", &fit);
  m.def("component_fold_errors", &errors);
  m.def("bootstrap_component_coefficients", &bootstrap);
}

const Binder binder(bind_component_regression);
}  // namespace
}  // namespace inercia::bindings
