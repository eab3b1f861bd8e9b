#include "bindings/bindings.hpp"
#include "inercia/resample/hull.hpp"

namespace inercia::bindings {
namespace {
void bind_resample(py::module_& m) {
  m.def(
      "peeled_hull",
      [](MatrixView points, double share) {
        require(points.rows() > 0 && points.cols() == 2 && points.allFinite(),
                "need finite points in two columns");
        require(share > 0 && share <= 1, "the share must be above 0 and at most 1");
        return run_unlocked([&](Watch& watch) {
          Pacer pacer(watch);
          return peeled_hull(points, share, pacer);
        });
      },
      array("points"), py::arg("share"));
}

const Binder binder(bind_resample);
}  // namespace
}  // namespace inercia::bindings
