#include "bindings/bindings.hpp"
#include "inercia/cluster/categorical.hpp"
#include "inercia/cluster/linkage.hpp"

namespace inercia::bindings {
namespace {
/// Python names an enumerator by its place in the list.
template <class Enum>
Enum enumerator(int place, Enum last) {
  require(0 <= place && place <= static_cast<int>(last), "The method or the metric is not known.");
  return static_cast<Enum>(place);
}

LinkageJob job_for(int method, Index threads, py::handle before_table, Watch& watch) {
  return {enumerator(method, Method::kWard), threads, &watch, [before_table](Index rows) {
            const py::gil_scoped_acquire locked;
            before_table(rows);
          }};
}

void bind_cluster(py::module_& m) {
  m.def(
      "linkage_of_points",
      [](MatrixView points, VectorView masses, VectorView variable_weights, int method, int metric, double p,
         double r, Index threads, py::handle before_table) {
        const Distance distance{enumerator(metric, Metric::kCorrelation), p, r};
        return run_unlocked([&](Watch& watch) {
          return linkage_of_points(points, masses, variable_weights, distance,
                                   job_for(method, threads, before_table, watch));
        });
      },
      array("points"), array("masses"), array("variable_weights"), py::arg("method"), py::arg("metric"),
      py::arg("p"), py::arg("r"), py::arg("threads"), py::arg("before_table"));
  m.def(
      "linkage_of_distances",
      [](VectorView distances, VectorView masses, int method, Index threads, py::handle before_table) {
        return run_unlocked([&](Watch& watch) {
          return linkage_of_distances(distances, masses, job_for(method, threads, before_table, watch));
        });
      },
      array("distances"), array("masses"), py::arg("method"), py::arg("threads"), py::arg("before_table"));
  m.def(
      "linkage_of_codes",
      [](CategoriesView codes, VectorView variable_weights, bool nested, Index threads,
         py::handle before_table) {
        return run_unlocked([&](Watch& watch) {
          return linkage_of_codes(codes, variable_weights, nested,
                                  job_for(static_cast<int>(Method::kWard), threads, before_table, watch));
        });
      },
      array("codes"), array("variable_weights"), py::arg("nested"), py::arg("threads"),
      py::arg("before_table"));
}

const Binder binder(bind_cluster);
}  // namespace
}  // namespace inercia::bindings
