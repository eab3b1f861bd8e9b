#include "bindings/design.hpp"
#include "bindings/table_arguments.hpp"
#include "inercia/survey/fluctuation.hpp"
#include "inercia/survey/mca_replicates.hpp"

namespace inercia::bindings {
namespace {
using AnswersTuple = std::tuple<Codes, IndexVector, IndexVector>;

Survey as_survey(const AnswersTuple& answers, Index split) {
  Survey survey{std::get<0>(answers), Questions(std::get<1>(answers), std::get<2>(answers)), split};
  survey.questions.check<std::uint16_t>(survey.codes);
  require(0 <= split && split < survey.questions.count(), "the split must leave a question on each side");
  return survey;
}

void require_model(const Matrix& model, const Questions& questions) {
  require(model.cols() == questions.slots() && model.rows() > 1 && model.rows() <= model.cols() &&
              model.row(0).minCoeff() >= 0,
          "a model has a share for each slot, and loadings on at least one axis");
}

Matrix first_lane(const LaneMatrix& lanes) {
  Matrix matrix(lanes.rows(), lanes.cols());
  for (Index i = 0; i < matrix.size(); ++i) matrix(i) = lanes.row(0)[i][0];
  return matrix;
}

template <class Code>
std::vector<Index> compact_codes(Eigen::Ref<Eigen::Matrix<Code, Eigen::Dynamic, 1>> codes) {
  const py::gil_scoped_release unlocked;
  return compact(codes.data(), codes.size());
}

template <class Code>
Matrix burt_table(CodesView<Code> codes, IndexView sizes, IndexView answered, VectorView weights,
                  Index split) {
  return run_unlocked([&](Watch& watch) {
    const Questions questions(sizes, answered);
    questions.check(codes);
    require(weights.size() == codes.cols(), "need one weight for each individual");
    require(0 <= split && split < questions.count(), "the split must leave a question on each side");
    Pacer pacer(watch);
    Matrix burt(questions.slots(), questions.slots());
    std::vector<double> joint;
    PackedAnswers(codes, questions, split)
        .burt(weights.data(), Window<double>{burt.data(), burt.rows(), burt.cols(), burt.cols(), 1}, joint,
              pacer);
    return burt;
  });
}

template <class Code>
void individual_sums(CodesView<Code> codes, IndexView sizes, IndexView answered, MatrixView values,
                     MatrixOutput sums) {
  run_unlocked([&](Watch& watch) {
    const Questions questions(sizes, answered);
    questions.check(codes);
    require(values.rows() == questions.slots() && sums.rows() == values.cols() && sums.cols() == codes.cols(),
            "need a row of values for each slot");
    Pacer pacer(watch);
    sum_by_individual(codes, questions, values, sums, pacer);
  });
}

Matrix association(MatrixView burt, IndexView sizes, IndexView answered, IndexView active,
                   bool between_answers) {
  return run_unlocked([&](Watch& watch) {
    const Questions questions(sizes, answered);
    require(burt.rows() == questions.slots() && burt.cols() == burt.rows(),
            "need a row and a column for each slot");
    Pacer pacer(watch);
    Matrix out(active.size(), active.size());
    Association<double>(questions, active, between_answers)
        .compute({burt.data(), burt.rows(), burt.cols(), burt.outerStride(), 1},
                 {out.data(), out.rows(), out.cols(), out.cols(), 1}, pacer);
    return out;
  });
}

std::pair<Matrix, bool> joint_loadings(const Matrix& matrix, const std::vector<Index>& questions,
                                       const Matrix& start, double tolerance, int sweeps) {
  require(start.size() > 0 && matrix.rows() == start.rows() && matrix.cols() == start.rows() &&
              std::ssize(questions) == start.rows() && std::ranges::is_sorted(questions),
          "need a square matrix, and for each of its rows a question, in order, and starting loadings");
  return run_unlocked([&](Watch& watch) -> std::pair<Matrix, bool> {
    Pacer pacer(watch);
    LaneMatrix lanes(matrix.rows(), matrix.cols());
    broadcast_into(lanes, matrix);
    JointFit fit(start, questions);
    const bool converged = !any(fit.fit(lanes, tolerance, sweeps, pacer));
    return {first_lane(fit.loadings()).transpose(), converged};
  });
}

std::tuple<Matrix, Matrix, bool> impute(const AnswersTuple& incomplete, VectorView weights,
                                        const Matrix& complete, const Matrix& start, double tolerance,
                                        int iterations) {
  const Survey survey = as_survey(incomplete, 0);
  require_model(start, survey.questions);
  require(weights.size() == survey.codes.cols() && complete.rows() == start.cols() &&
              complete.cols() == start.cols(),
          "need a weight for each individual, and a Burt table of all the slots");
  return run_unlocked([&](Watch& watch) -> std::tuple<Matrix, Matrix, bool> {
    Pacer pacer(watch);
    LaneMatrix burt(complete.rows(), complete.cols());
    LaneMatrix masses(1, weights.size());
    broadcast_into(burt, complete);
    broadcast_into(masses, weights);
    Imputation imputation(survey.questions, survey.codes, start);
    const bool converged = !any(imputation.fit(burt, masses.row(0), tolerance, iterations, pacer));
    return {first_lane(imputation.burt()), first_lane(imputation.model()), converged};
  });
}

Matrix completed_indicators(const AnswersTuple& answers, const Matrix& model) {
  const Survey survey = as_survey(answers, 0);
  require_model(model, survey.questions);
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    LaneMatrix lanes(model.rows(), model.cols());
    LaneMatrix filled(model.cols(), 1);
    broadcast_into(lanes, model);
    Completion completion(survey.questions, model.rows() - 1);
    completion.prepare(lanes);
    Matrix indicators(survey.codes.cols(), model.cols());
    for (Index i = 0; i < indicators.rows(); ++i) {
      completion.complete(survey.codes, i, filled, 0);
      indicators.row(i) = first_lane(filled).transpose();
      pacer.spend(model.size());
    }
    return indicators;
  });
}

/// The table is `rows` by `cols` if there is a split, and otherwise the association of the slots `rows`.
auto simulate_fluctuation(const PlanTuple& plan, const AnswersTuple& answers, Index split,
                          const std::optional<DesignTuple>& fields, const IndexVector& rows,
                          const IndexVector& cols, const Matrix& centre, const Matrix& factors,
                          const Matrix& left, const Matrix& right, bool along, const GeometryTuple& geometry,
                          MatrixOutput values, VectorView thresholds, Count enough, py::handle progress) {
  const Survey survey = as_survey(answers, split);
  std::optional<SurveyDesign> design;
  if (fields) design = as_design(*fields, survey.codes.cols());
  survey.questions.check_slots(rows);
  survey.questions.check_slots(cols);
  require(centre.rows() == rows.size() && centre.cols() == cols.size() &&
              (split > 0 || rows.size() == cols.size()),
          "the centre must have the table's shape");
  require(factors.rows() == centre.rows() && factors.cols() == centre.cols(), "need a factor for each cell");
  require(left.cols() == rows.size() && right.cols() == cols.size() && left.rows() == right.rows() &&
              (!along || left.rows() > 0),
          "need as many directions on each side, of the table's dimensions");
  const FluctuationRequest request{centre, factors, left, right, along};
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    const Tally tally{values, thresholds, enough};
    if (split > 0) {
      return simulate(as_plan(plan), SurveyTables(survey, design, rows, cols, pacer),
                      Fluctuation(ResidualMatrix(rows.size(), cols.size(),
                                                 as_geometry(geometry, rows.size(), cols.size())),
                                  request),
                      tally, watch);
    }
    return simulate(as_plan(plan), SurveyTables(survey, design, IndexVector(), IndexVector(), pacer),
                    Fluctuation(BurtMatrix(Association<Lanes>(survey.questions, rows, true)), request), tally,
                    watch);
  };
  return run_unlocked(work, progress);
}

PointSums bootstrap_crosstab(const PlanTuple& plan, const AnswersTuple& answers, Index split,
                             const DesignTuple& fields, const IndexVector& rows, const IndexVector& cols,
                             const Matrix& table, const GeometryTuple& geometry, const ObservedTuple& fit,
                             Index axes, MatrixOutput values, IndexView stored_axes, MatrixOutput stored,
                             py::handle progress) {
  const Survey survey = as_survey(answers, split);
  const std::optional<SurveyDesign> design = as_design(fields, survey.codes.cols());
  survey.questions.check_slots(rows);
  survey.questions.check_slots(cols);
  require(table.rows() == rows.size() && table.cols() == cols.size() && rows.size() <= cols.size(),
          "need a wide table, with a slot for each row and column");
  const auto run = [&](const ObservedAxes& observed, const BootstrapRequest& request, Watch& watch) {
    Pacer pacer(watch);
    return run_bootstrap(as_plan(plan), SurveyTables(survey, design, rows, cols, pacer),
                         TableReplicate<Matrix, TableSpectrum>(observed, request), request.output, watch);
  };
  return run_on_table(table, static_cast<int>(Unit::kCounts), geometry, fit, axes, values, stored_axes,
                      stored, progress, run);
}

using McaTuple =
    std::tuple<int, IndexVector, Matrix, IndexVector, Matrix, Codes, Matrix, Matrix, Matrix, bool>;

PointSums bootstrap_mca(const PlanTuple& plan, const AnswersTuple& answers, const DesignTuple& fields,
                        const McaTuple& fit, bool follow, Index axes, MatrixOutput values,
                        IndexView stored_axes, MatrixOutput stored, py::handle progress) {
  const Survey survey = as_survey(answers, 0);
  const auto& [method, active, vectors, blocks, joint_start, incomplete, model, profiles, origin, loadings] =
      fit;
  const ObservedMca observed{static_cast<McaMethod>(method),
                             active,
                             vectors,
                             blocks,
                             joint_start,
                             incomplete,
                             model,
                             profiles,
                             origin,
                             loadings};
  const SurveyDesign design = as_design(fields, survey.codes.cols() + incomplete.cols());
  survey.questions.check<std::uint16_t>(incomplete);
  if (incomplete.cols() > 0) require_model(model, survey.questions);
  require(survey.questions.count() > 1, "need two questions or more");
  require(vectors.cols() == active.size() && axes <= vectors.rows() && vectors.rows() <= active.size() &&
              blocks.size() == vectors.rows(),
          "need a vector over the active slots and a block for each axis");
  require(
      observed.method != McaMethod::kJoint || (joint_start.rows() == active.size() && joint_start.cols() > 0),
      "joint CA needs its loadings");
  require(profiles.cols() == active.size() && origin.rows() == axes &&
              origin.cols() == profiles.rows() + active.size(),
          "need an origin for each point");
  const auto work = [&](Watch& watch) {
    Pacer pacer(watch);
    return run_bootstrap(as_plan(plan), CompletedBurt(survey, design, observed, pacer),
                         McaReplicate(survey.questions, observed, axes, follow),
                         {axes, follow, values, stored_axes, stored}, watch);
  };
  return run_unlocked(work, progress);
}

template <class Code>
void bind_codes(py::module_& m) {
  m.def("compact_codes", &compact_codes<Code>, array("codes"));
  m.def("burt_table", &burt_table<Code>, array("codes"), array("sizes"), array("answered"), array("weights"),
        py::arg("split"));
  m.def("individual_sums", &individual_sums<Code>, array("codes"), array("sizes"), array("answered"),
        array("values"), array("sums"));
}

void bind_survey(py::module_& m) {
  bind_codes<std::uint8_t>(m);
  bind_codes<std::uint16_t>(m);
  m.def("association", &association);
  m.def("joint_loadings", &joint_loadings);
  m.def("impute", &impute);
  m.def("completed_indicators", &completed_indicators);
  m.def("simulate_fluctuation", &simulate_fluctuation);
  m.def("bootstrap_crosstab", &bootstrap_crosstab);
  m.def("bootstrap_mca", &bootstrap_mca);
}

const Binder binder(bind_survey);
}  // namespace
}  // namespace inercia::bindings
