#include "bindings/design.hpp"
#include "inercia/factor/component_replicates.hpp"
#include "inercia/factor/null_covariances.hpp"
#include "inercia/resample/bootstrap.hpp"
#include "inercia/resample/shuffled_columns.hpp"

namespace inercia::bindings {
namespace {
using Counted = std::pair<Count, IndexVector>;
/// (cells, design, kinds, group_ends, gaps, imputed_axes, noise_axes)
using SampleTuple = std::tuple<Matrix, DesignTuple, IndexVector, IndexVector, IndexVector, Index, Index>;

void require_rising(IndexView values, Index least, Index most, const char* message) {
  for (const Index value : values) {
    require(least <= value && value <= most, message);
    least = value + 1;
  }
}

void require_ends(IndexView ends, Index columns) {
  require(ends.size() > 0 && ends(ends.size() - 1) == columns, "the last block must end with the columns");
  require_rising(ends, 1, columns, "the ends of the blocks must rise");
}

NumericSample as_sample(SampleTuple fields) {
  auto& [cells, design, kinds, group_ends, gaps, imputed_axes, noise_axes] = fields;
  require(cells.cols() > 0 && kinds.size() == cells.cols() && kinds.minCoeff() >= 0 &&
              kinds.maxCoeff() <= ColumnLayout::kLevel,
          "need a kind, from 0 to 2, for each column");
  if (group_ends.size() > 0) require_ends(group_ends, cells.cols());
  require_rising(gaps, 0, cells.size() - 1, "the missing cells must be cells, in order");
  require(imputed_axes >= 0 && imputed_axes <= std::min(cells.rows(), cells.cols()) && noise_axes > 0,
          "too many or too few axes to impute on");
  SurveyDesign checked = as_design(design, cells.rows());
  return {std::move(cells), std::move(checked), {kinds, group_ends}, gaps, imputed_axes, noise_axes};
}

NullSpectrum spectrum_of(Index order, IndexView block_ends, const Tally& tally) {
  const Index count = tally.values.cols() - 1;
  require(count >= 0 && count <= order, "there are not so many eigenvalues");
  return {order, block_ends, count};
}

Counted simulate_shuffled_columns(const PlanTuple& plan, Matrix columns, const IndexVector& ends,
                                  const MatrixOf<Index>& patterns, MatrixOutput values,
                                  const Vector& thresholds, Count enough, py::handle progress) {
  require(columns.cols() > 0 && columns.cols() <= INT32_MAX, "too few or too many individuals to shuffle");
  require_ends(ends, columns.rows());
  require(patterns.rows() == 0 || (patterns.rows() == ends.size() && patterns.cols() == columns.cols()),
          "need a pattern for each block and individual");
  const ColumnBlocks blocks{std::move(columns), ends, patterns};
  const Tally tally{values, thresholds, enough};
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    const ShuffledColumns scheme(blocks, pacer);
    const IndexVector measured = blocks.is_wide() ? IndexVector() : ends;
    return simulate(as_plan(plan), scheme, spectrum_of(scheme.order(), measured, tally), tally, watch);
  };
  return run_unlocked(work, progress);
}

Counted simulate_independent_normals(const PlanTuple& plan, const Vector& deviations, Count df,
                                     MatrixOutput values, const Vector& thresholds, Count enough,
                                     py::handle progress) {
  const Index size = deviations.size();
  const Matrix identity = Matrix::Identity(size, size);
  const Tally tally{values, thresholds, enough};
  const auto work = [&](Watch& watch) {
    return simulate(as_plan(plan), IndependentNormals(identity, deviations, df),
                    spectrum_of(size, IndexVector::LinSpaced(size, 1, size), tally), tally, watch);
  };
  return run_unlocked(work, progress);
}

Counted simulate_covariance_noise(const PlanTuple& plan, SampleTuple fields, const IndexVector& ends,
                                  const std::array<Matrix, 5>& parts, MatrixOutput values,
                                  const Vector& thresholds, Count enough, py::handle progress) {
  const NumericSample sample = as_sample(std::move(fields));
  const NoiseModel model{parts[0], parts[1], parts[2], parts[3], parts[4]};
  const Index size = sample.cells.cols();
  const auto is_square = [](const Matrix& matrix, Index order) {
    return matrix.rows() == order && matrix.cols() == order;
  };
  require(is_square(model.centre, size) && is_square(model.weights, size) && is_square(model.base, size) &&
              model.loadings.cols() == size && is_square(model.solver, model.loadings.size()),
          "the model must fit the columns");
  require_ends(ends, size);
  const Tally tally{values, thresholds, enough};
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return simulate(as_plan(plan), BootstrapNoise(sample.cells, sample.design, sample.layout, model, pacer),
                    spectrum_of(size, ends, tally), tally, watch);
  };
  return run_unlocked(work, progress);
}

Counted simulate_score_covariances(const PlanTuple& plan, SampleTuple fields, const Matrix& axes,
                                   MatrixOutput values, const Vector& thresholds, Count enough,
                                   py::handle progress) {
  const NumericSample sample = as_sample(std::move(fields));
  require(axes.cols() == sample.cells.cols(), "an axis needs an entry for each column");
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return simulate(as_plan(plan), ResampledSpread(sample, pacer), ScoreCovariances(sample, axes),
                    {values, thresholds, enough}, watch);
  };
  return run_unlocked(work, progress);
}

PointSums bootstrap_components(const PlanTuple& plan, SampleTuple fields,
                               const std::tuple<Matrix, IndexVector, Matrix, Matrix, bool>& fit, bool follow,
                               Index axes, MatrixOutput values, IndexView stored_axes, MatrixOutput stored,
                               py::handle progress) {
  const NumericSample sample = as_sample(std::move(fields));
  const auto& [vectors, blocks, individuals, origin, loadings] = fit;
  const Index columns = sample.cells.cols();
  require(vectors.cols() == columns && axes > 0 && axes <= vectors.rows() &&
              vectors.rows() <= sample.rows() && blocks.size() == vectors.rows(),
          "need a vector over the columns and a block for each axis");
  require(
      individuals.cols() == columns && origin.rows() == axes && origin.cols() == individuals.rows() + columns,
      "need an origin for each point");
  const ObservedComponents observed{vectors, blocks, individuals, origin, loadings};
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return run_bootstrap(as_plan(plan), ResampledSpread(sample, pacer),
                         ComponentReplicate(sample, observed, axes, follow),
                         {axes, follow, values, stored_axes, stored}, watch);
  };
  return run_unlocked(work, progress);
}

void bind_components(py::module_& m) {
  m.def("simulate_shuffled_columns", &simulate_shuffled_columns);
  m.def("simulate_independent_normals", &simulate_independent_normals);
  m.def("simulate_covariance_noise", &simulate_covariance_noise);
  m.def("simulate_score_covariances", &simulate_score_covariances);
  m.def("bootstrap_components", &bootstrap_components);
}

const Binder binder(bind_components);
}  // namespace
}  // namespace inercia::bindings
