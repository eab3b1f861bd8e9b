// Agglomerative trees, as SciPy's linkage matrix. Rows without mass and repeated rows are set aside, and the
// rest go to one of three algorithms:
//   single linkage                                     a spanning tree    O(n) memory
//   Ward, centroid or median, from observations        a centroid tree    O(n)
//   anything else, and few or very wide observations   a table of costs   O(n^2)
#pragma once
#include <cmath>
#include <functional>
#include <memory>

#include "inercia/cluster/agglomeration.hpp"
#include "inercia/cluster/centroid_tree.hpp"
#include "inercia/cluster/cost_table.hpp"
#include "inercia/cluster/observations.hpp"
#include "inercia/cluster/spanning_tree.hpp"

namespace inercia {
struct LinkageJob {
  Method method;
  Index threads;
  Watch* watch;
  /// Is told the number of rows before a table of over 4 MB is allocated, and may refuse by throwing.
  std::function<void(Index)> before_table;
};

template <class Source>
[[nodiscard]] Merges merge_by_distances(const Source& source, const Leaves& leaves, const LinkageJob& job) {
  if (job.method == Method::kSingle) return spanning_tree(source, leaves.rows, *job.watch);
  if (leaves.rows.size() > 1000) job.before_table(std::ssize(leaves.rows));
  CostTable table(source, leaves.rows, leaves.masses, job.method, job.threads, *job.watch);
  Merges merges;
  merges.reserve(leaves.rows.size());
  if (can_invert(job.method)) {
    Agglomeration(table, merges).merge_cheapest_first(1);
    return merges;
  }
  table.merge_in_sweeps(merges);
  Agglomeration(table, merges).merge_along_chains(1);
  return in_order_of_cost(merges, *job.watch);
}

[[nodiscard]] inline std::unique_ptr<CentroidTree> plant(const Observations& data, const Leaves& leaves,
                                                         Method method, const LinkageJob& job) {
  return std::make_unique<CentroidTree>(
      Centroids(data.points, leaves.rows, leaves.masses, data.weights, method, *job.watch),
      first_indices(leaves.masses.size()), job.threads, *job.watch);
}

[[nodiscard]] inline Merges merge_by_centroids(const Observations& data, const Leaves& leaves,
                                               const LinkageJob& job) {
  Merges merges;
  merges.reserve(leaves.rows.size());
  for (auto tree = plant(data, leaves, job.method, job); tree->size() > 1;
       tree = std::make_unique<CentroidTree>(tree->clusters(), tree->live(), job.threads, *job.watch)) {
    Agglomeration agglomeration(*tree, merges);
    const Index target = tree->size() > 128 ? tree->size() / 2 : 1;
    if (can_invert(job.method)) {
      agglomeration.merge_cheapest_first(target);
    } else {
      agglomeration.merge_in_rounds(target);
    }
  }
  return can_invert(job.method) ? merges : in_order_of_cost(merges, *job.watch);
}

/// A table measures each pair once, which pays for few rows or very wide ones while it stays under 1 GB.
[[nodiscard]] inline bool table_is_faster(Index rows, Index variables) {
  return rows <= std::min<Index>(128 + 8 * variables, 16000);
}

/// Joins each massless row to the nearest row with mass.
template <class Source>
void join_massless(const Source& source, Leaves& leaves, Watch& watch) {
  if (leaves.massless.empty()) return;
  Pacer pacer(watch);
  const auto targets = source.targets(leaves.rows, pacer);
  Vector distances(leaves.masses.size());
  for (const Index row : leaves.massless) {
    source.measure(row, targets, 0, distances.size(), distances.data());
    const double least = distances.minCoeff();
    const auto host =
        std::ranges::find_if(distances, [&](double distance) { return below(distance) <= least; });
    leaves.joined.push_back(Merge::of(0, row, leaves.rows[host - distances.begin()]));
    pacer.spend(distances.size() * source.cost_of_one());
  }
}

/// The same by Euclidean distance, without measuring every pair.
inline void join_massless_by_tree(const Observations& data, Leaves& leaves, const LinkageJob& job) {
  if (leaves.massless.empty()) return;
  const auto hosts = plant(data, leaves, Method::kMedian, job);
  const Centroids guests(data.points, leaves.massless, Vector::Ones(std::ssize(leaves.massless)),
                         data.weights, Method::kMedian, *job.watch);
  const Indices nearest = hosts->nearest_positions(guests);
  for (Index guest = 0; guest < guests.size(); ++guest) {
    leaves.joined.push_back(Merge::of(0, leaves.massless[guest], leaves.rows[nearest[guest]]));
  }
}

/// How costs become heights: an optional square root, then a power of two.
struct Units {
  bool squared;
  int exponent;
};

[[nodiscard]] inline Matrix assemble(Leaves leaves, const Merges& merges, Units units,
                                     const LinkageJob& job) {
  Merges& all = leaves.joined;
  Pacer pacer(*job.watch);
  std::ranges::sort(all, paced_less(pacer));
  all.reserve(all.size() + merges.size());
  const bool ward = job.method == Method::kWard;
  for (const auto& [cost, first, second] : merges) {
    const double scaled = units.squared ? std::sqrt(ward ? 2 * cost : cost) : cost;
    const double height = std::ldexp(scaled, units.exponent + (ward ? leaves.mass_exponent : 0));
    require(std::isfinite(height),
            "The heights are too large to represent. Rescale the data or the weights.");
    all.push_back({height, leaves.rows[first], leaves.rows[second]});
    pacer.spend(16);
  }
  return linkage_matrix(all, *job.watch);
}

/// The tree of the rows of `points`. The geometric methods need the Euclidean metric.
[[nodiscard]] inline Matrix linkage_of_points(MatrixView points, VectorView masses,
                                              VectorView variable_weights, Distance distance,
                                              const LinkageJob& job) {
  const bool euclidean = distance.metric == Metric::kEuclidean;
  require(masses.size() == points.rows(), "Need one weight for each row.");
  require(euclidean || !is_geometric(job.method), "Ward, centroid and median need the Euclidean metric.");
  require(distance.p > 0 && distance.r > 0 && std::isnormal(distance.p / distance.r),
          "The exponents p and r must be positive and finite.");
  Leaves leaves(masses);
  const Observations data(points, variable_weights, distance.metric, *job.watch);
  leaves.pool_twins(data.points, *job.watch);

  const bool squared = euclidean && (is_geometric(job.method) || job.method == Method::kSingle);
  const PointDistances source(data.points, data.weights,
                              squared ? Distance{Metric::kSquaredEuclidean} : distance);
  const Merges merges = is_geometric(job.method) && !table_is_faster(leaves.masses.size(), data.points.cols())
                            ? merge_by_centroids(data, leaves, job)
                            : merge_by_distances(source, leaves, job);
  if (euclidean) {
    join_massless_by_tree(data, leaves, job);
  } else {
    join_massless(source, leaves, *job.watch);
  }
  return assemble(std::move(leaves), merges, {squared, data.exponent}, job);
}

/// The tree of rows with the given distances: condensed, or a flattened square whose upper triangle is read.
[[nodiscard]] inline Matrix linkage_of_distances(VectorView distances, VectorView masses,
                                                 const LinkageJob& job) {
  Leaves leaves(masses);
  GivenDistances source(distances, masses.size());
  join_massless(source, leaves, *job.watch);
  Units units{is_geometric(job.method), 0};
  if (units.squared) {
    // By the triangle inequality, one row's distances give the magnitude of all.
    Vector first_row(leaves.masses.size());
    source.measure(leaves.rows.front(), leaves.rows, 0, first_row.size(), first_row.data());
    units.exponent = -headroom(first_row.maxCoeff());
    source.square_after(std::ldexp(1.0, -units.exponent));
  }
  const Merges merges = merge_by_distances(source, leaves, job);
  return assemble(std::move(leaves), merges, units, job);
}
}  // namespace inercia
