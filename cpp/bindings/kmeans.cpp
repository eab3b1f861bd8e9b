#include "bindings/bindings.hpp"
#include "inercia/base/threads.hpp"
#include "inercia/cluster/lloyd.hpp"

namespace inercia::bindings {
namespace {
/// The best of `starts` runs, or with none the run from the given `centres`, whose rows say how many.
std::tuple<IndexVector, Matrix, Index> k_means(MatrixView points, VectorView masses, const Matrix& centres,
                                               Index starts, bool spread, Word seed, Index iterations,
                                               double tolerance, Index threads) {
  require(points.size() > 0 && masses.size() == points.rows() && (masses.array() > 0).all(),
          "need points, and a positive mass for each");
  require(centres.rows() > 0 && centres.cols() == points.cols() && starts >= 0,
          "need centres with the variables of the points");
  Clustering best = run_unlocked([&](Watch& watch) {
    const Lloyd lloyd(points, masses);
    const Index runs = std::max<Index>(starts, 1);
    const bool is_small = points.size() * centres.rows() < (1 << 16);
    Clustering kept;
    // A round at a time, so that memory is bounded and ties go to the earliest start.
    for (Index first = 0, round = is_small ? 1 : std::max<Index>(threads, 1); first < runs; first += round) {
      std::vector<Clustering> found(std::min(round, runs - first));
      parallel_for(std::ssize(found), round, watch, [&](Index k) {
        Pacer pacer(watch);
        Stream stream(seed, 0, first + k);
        found[k] = lloyd.run(starts > 0 ? lloyd.seeds(centres.rows(), spread, stream, pacer) : centres,
                             {iterations, tolerance}, pacer);
      });
      for (Clustering& one : found) {
        if (Lloyd::improves(one, kept)) kept = std::move(one);
      }
    }
    return kept;
  });
  return {std::move(best.labels), std::move(best.centres), best.iterations};
}

void bind_kmeans(py::module_& m) { m.def("k_means", &k_means); }

const Binder binder(bind_kmeans);
}  // namespace
}  // namespace inercia::bindings
