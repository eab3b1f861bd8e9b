#include "bindings/plan.hpp"
#include "inercia/cluster/shuffled_groups.hpp"
#include "inercia/cluster/stability.hpp"

namespace inercia::bindings {
namespace {
/// (method, metric, p, r, consolidate, starts)
using RecipeTuple = std::tuple<int, int, double, double, bool, Index>;

template <class Refit>
void stability(const PlanTuple& plan, const Vector& counts, const Refit& refit, Index rows,
               const RecipeTuple& fields, const IndexVector& observed, MatrixOutput jaccard,
               py::handle progress) {
  require_groups(observed, rows, jaccard.cols());
  const auto work = [&](Watch& watch) {
    const auto& [method, metric, p, r, consolidate, starts] = fields;
    const Distance distance{static_cast<Metric>(metric), p, r};
    const Recipe recipe{jaccard.cols(), static_cast<Method>(method), distance, consolidate, starts, &watch};
    cluster_stability(as_plan(plan), counts, refit, recipe, observed, jaccard);
  };
  run_unlocked(work, progress);
}

void stability_of_points(const PlanTuple& plan, const Vector& frequencies, MatrixView points,
                         VectorView weights, VectorView variable_weights, const RecipeTuple& recipe,
                         const IndexVector& observed, MatrixOutput jaccard, py::handle progress) {
  require(frequencies.size() == points.rows() && weights.size() == points.rows(),
          "Need a frequency and a weight for each row.");
  stability(plan, frequencies, PointRefit{points, weights, variable_weights}, points.rows(), recipe, observed,
            jaccard, progress);
}

void stability_of_distances(const PlanTuple& plan, const Vector& frequencies, VectorView distances,
                            VectorView weights, const RecipeTuple& recipe, const IndexVector& observed,
                            MatrixOutput jaccard, py::handle progress) {
  require(frequencies.size() == weights.size(), "Need a frequency and a weight for each row.");
  stability(plan, frequencies, DistanceRefit{distances, weights}, weights.size(), recipe, observed, jaccard,
            progress);
}

void stability_of_table(const PlanTuple& plan, const Matrix& table, MatrixView axes,
                        const RecipeTuple& recipe, const IndexVector& observed, MatrixOutput jaccard,
                        py::handle progress) {
  require(table.size() > 0 && axes.rows() == table.cols(), "Need a row of axes for each column.");
  stability(plan, flattened(table), TableRefit{axes}, table.rows(), recipe, observed, jaccard, progress);
}

void shuffled_tables(const PlanTuple& plan, IndexView levels, Index level_count, const IndexVector& groups,
                     Index group_count, VectorView weights, MatrixOutput tables, py::handle progress) {
  require_groups(levels, weights.size(), level_count);
  require_groups(groups, weights.size(), group_count);
  const auto work = [&](Watch& watch) {
    const Tally keep_all{tables, Vector::Zero(tables.cols()), std::numeric_limits<Count>::max()};
    simulate(as_plan(plan), Shuffles(groups), WeightedTable(levels, weights, level_count, group_count),
             keep_all, watch);
  };
  run_unlocked(work, progress);
}

Vector log_hypergeometric_tails(MatrixView cases) {
  require(cases.cols() == 4, "Need the hits, the marked, the drawn and the total.");
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    Vector tails(cases.rows());
    for (Index i = 0; i < tails.size(); ++i) {
      tails(i) = log_hypergeometric_tail(cases(i, 0), cases(i, 1), cases(i, 2), cases(i, 3), pacer);
    }
    return tails;
  });
}

void bind_trees(py::module_& m) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  m.def("cut_tree", [](MatrixView linkage, Index count) { return cut(Branches(linkage), count); }, unlocked);
  m.def(
      "gains_of_points",
      [](MatrixView linkage, MatrixView points, VectorView masses) {
        return gains_of_points(Branches(linkage), points, masses);
      },
      unlocked);
  m.def("gains_of_distances", [](MatrixView linkage, VectorView distances, VectorView masses) {
    return run_unlocked(
        [&](Watch& watch) { return gains_of_distances(Branches(linkage), distances, masses, watch); });
  });
  m.def(
      "group_sums",
      [](VectorView values, IndexView groups, Index count, VectorView frequencies, VectorView weights) {
        GroupSums sums = group_sums(values, groups, count, frequencies, weights);
        return std::tuple(std::move(sums.by_group), sums.mean, sums.scale, sums.squares,
                          sums.weighted_squares);
      },
      unlocked);
  m.def("squares_to_groups", [](VectorView distances, VectorView masses, IndexView groups, Index count) {
    return run_unlocked(
        [&](Watch& watch) { return squares_to_groups(distances, masses, groups, count, watch); });
  });
  m.def("log_hypergeometric_tails", &log_hypergeometric_tails);
  m.def("shuffled_tables", &shuffled_tables);
  m.def("stability_of_points", &stability_of_points);
  m.def("stability_of_distances", &stability_of_distances);
  m.def("stability_of_table", &stability_of_table);
}

const Binder binder(bind_trees);
}  // namespace
}  // namespace inercia::bindings
