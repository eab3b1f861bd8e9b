// Ward's method for binary and nominal variables (Pardo and Bautista). The squared distance between two rows
// is the total weight of the variables on which they differ.
#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "inercia/cluster/linkage.hpp"

namespace inercia {
/// One row for each individual, with the categories of each variable numbered from 0.
using CategoriesView = Eigen::Ref<const MatrixOf<Index>>;

/// Points at those distances: one column of weight P for a binary variable, and one of weight P/2 for each
/// category of a nominal one.
struct Indicators {
  Matrix points;
  Vector weights;

  Indicators(CategoriesView codes, VectorView variable_weights) {
    require(codes.size() > 0, "Need at least one row and one variable.");
    require(variable_weights.size() == codes.cols(), "Need one weight for each variable.");
    require(variable_weights.allFinite() && variable_weights.minCoeff() > 0,
            "Weights must be positive and finite.");
    require(codes.minCoeff() >= 0 && codes.maxCoeff() < codes.rows(),
            "Codes must be at least 0, and less than the number of rows.");
    const IndexVector widths =
        codes.colwise().maxCoeff().unaryExpr([](Index last) { return last <= 1 ? 1 : last + 1; });
    points = Matrix::Zero(codes.rows(), widths.sum());
    weights.resize(points.cols());
    for (Index k = 0, start = 0; k < codes.cols(); start += widths(k++)) {
      const bool binary = widths(k) == 1;
      weights.segment(start, widths(k)).setConstant(binary ? variable_weights(k) : variable_weights(k) / 2);
      for (Index i = 0; i < codes.rows(); ++i) {
        if (codes(i, k) < widths(k)) points(i, start + codes(i, k)) = 1;
      }
    }
  }
};

/// A space for `Agglomeration`: a few of the clusters, which stand in the order of their first rows.
class Siblings {
 public:
  Siblings(Centroids& clusters, Indices members, Pacer& pacer)
      : clusters_(&clusters), members_(std::move(members)), pacer_(&pacer) {}

  [[nodiscard]] Index size() const { return std::ssize(members_); }
  [[nodiscard]] Index position(Index i) const { return clusters_->position(members_[i]); }

  [[nodiscard]] Neighbor nearest(Index i) const {
    Cheapest cheapest;
    for (Index j = 0; j < size(); ++j) {
      if (j != i && members_[j] >= 0)
        cheapest.offer(j, clusters_->cost(members_[i], *clusters_, members_[j]));
    }
    pacer_->spend(size() * clusters_->variables());
    return cheapest.best();
  }

  [[nodiscard]] std::vector<Neighbor> first_neighbors() const {
    std::vector<Neighbor> neighbors(size());
    for (Index i = 0; i < size(); ++i) neighbors[i] = nearest(i);
    return neighbors;
  }

  Index merge(Index one, Index other) {
    const Index kept = std::min(one, other);
    clusters_->absorb(members_[kept], std::exchange(members_[std::max(one, other)], -1));
    return kept;
  }

 private:
  Centroids* clusters_;
  Indices members_;
  Pacer* pacer_;
};

/// Merges the branches that differ in the last variable only, then in the last two, and so on.
[[nodiscard]] inline Merges merge_by_branches(CategoriesView codes, const Indices& rows, Centroids& clusters,
                                              Watch& watch) {
  Pacer pacer(watch);
  const auto agree = [&](Index a, Index b, Index variables) {
    pacer.spend(8 + variables);
    return codes.row(rows[a]).head(variables) == codes.row(rows[b]).head(variables);
  };
  Indices branches = first_indices(clusters.size());
  std::ranges::sort(branches, [&](Index a, Index b) {
    pacer.spend(16);
    return std::ranges::lexicographical_compare(codes.row(rows[a]), codes.row(rows[b]));
  });
  Merges merges;
  for (Index shared = codes.cols() - 1; shared >= 0; --shared) {
    Indices parents;
    for (auto first = branches.begin(); first != branches.end();) {
      const auto last =
          std::find_if(first + 1, branches.end(), [&](Index b) { return !agree(*first, b, shared); });
      std::sort(first, last);
      parents.push_back(*first);
      if (last - first > 1) {
        Siblings siblings(clusters, Indices(first, last), pacer);
        Agglomeration(siblings, merges).merge_along_chains(1);
      }
      first = last;
    }
    branches = std::move(parents);
  }
  return merges;
}

/// Ward's tree. With `nested`, the tree that splits on the first variable, each side on the second, and so
/// on, where Ward's method only orders the branches of one split. Its heights are gains too, and so may fall.
[[nodiscard]] inline Matrix linkage_of_codes(CategoriesView codes, VectorView variable_weights, bool nested,
                                             const LinkageJob& job) {
  const Indicators coded(codes, variable_weights);
  const Vector masses = Vector::Ones(codes.rows());
  if (!nested) return linkage_of_points(coded.points, masses, coded.weights, {Metric::kEuclidean}, job);

  Leaves leaves(masses);
  leaves.pool_twins(coded.points, *job.watch);
  Vector weights = coded.weights;
  const Units units{true, normalise_weights(weights)};
  Centroids clusters(coded.points, leaves.rows, leaves.masses, weights, Method::kWard, *job.watch);
  const Merges found = merge_by_branches(codes, leaves.rows, clusters, *job.watch);
  Merges ordered;
  for (const auto& [rank, step] : rank_merges(found, *job.watch)) {
    ordered.push_back(found[step]);
    if (found[step].cost >= below(rank.cost)) ordered.back().cost = rank.cost;
  }
  return assemble(std::move(leaves), ordered, units, job);
}
}  // namespace inercia
