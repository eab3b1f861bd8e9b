// What one pass up or down a finished tree gives: its cuts, and the gain in inertia at each merge.
#pragma once
#include <algorithm>
#include <array>
#include <vector>

#include "inercia/base/errors.hpp"
#include "inercia/base/types.hpp"
#include "inercia/base/watch.hpp"

namespace inercia {
/// The shape of SciPy's linkage matrix. Leaves come first, and merge i forms node `leaves() + i`.
class Branches {
 public:
  explicit Branches(MatrixView linkage) : children_(linkage.rows()) {
    require(linkage.cols() == 4, "A linkage matrix has four columns.");
    std::vector<bool> used(nodes(), false);
    for (Index step = 0; step < merges(); ++step) {
      for (const Index side : {0, 1}) {
        const double given = linkage(step, side);
        require(0 <= given && given < leaves() + step, "A merge uses a cluster that does not exist yet.");
        const auto child = static_cast<Index>(given);
        require(child == given && !used[child], "Each cluster must be a whole number, and merge once.");
        used[child] = true;
        children_[step][side] = child;
      }
    }
  }

  [[nodiscard]] Index merges() const { return std::ssize(children_); }
  [[nodiscard]] Index leaves() const { return merges() + 1; }
  [[nodiscard]] Index nodes() const { return merges() + leaves(); }
  [[nodiscard]] std::array<Index, 2> children(Index step) const { return children_[step]; }

 private:
  std::vector<std::array<Index, 2>> children_;
};

/// Undoes the last `clusters - 1` merges, and numbers the clusters from 0 by their first leaf. O(leaves).
[[nodiscard]] inline IndexVector cut(const Branches& tree, Index clusters) {
  require(0 < clusters && clusters <= tree.leaves(), "Need between one cluster and one for each leaf.");
  IndexVector top = IndexVector::LinSpaced(tree.nodes(), 0, tree.nodes() - 1);
  for (Index step = tree.leaves() - clusters - 1; step >= 0; --step) {
    for (const Index child : tree.children(step)) top(child) = top(tree.leaves() + step);
  }
  IndexVector number = IndexVector::Constant(tree.nodes(), -1);
  IndexVector labels(tree.leaves());
  Index seen = 0;
  for (Index leaf = 0; leaf < tree.leaves(); ++leaf) {
    if (number(top(leaf)) < 0) number(top(leaf)) = seen++;
    labels(leaf) = number(top(leaf));
  }
  return labels;
}

/// m_a m_b / (m_a + m_b) times the squared distance between the two centroids. O(leaves * variables).
[[nodiscard]] inline Vector gains_of_points(const Branches& tree, Matrix centroids, Vector masses) {
  require(centroids.rows() == tree.leaves() && masses.size() == tree.leaves(),
          "Need one point and one mass for each leaf.");
  IndexVector row = IndexVector::LinSpaced(tree.nodes(), 0, tree.nodes() - 1);
  Vector gains = Vector::Zero(tree.merges());
  for (Index step = 0; step < tree.merges(); ++step) {
    Index kept = row(tree.children(step)[0]);
    Index gone = row(tree.children(step)[1]);
    if (masses(kept) < masses(gone)) std::swap(kept, gone);
    row(tree.leaves() + step) = kept;
    if (masses(gone) == 0) continue;
    const double share = masses(gone) / (masses(kept) + masses(gone));
    gains(step) = masses(kept) * share * (centroids.row(gone) - centroids.row(kept)).squaredNorm();
    centroids.row(kept) += share * (centroids.row(gone) - centroids.row(kept));
    masses(kept) += masses(gone);
  }
  return gains;
}

/// Calls `use(i, j, squared distance)` for each i < j, of condensed distances or of a flattened square.
template <class Use>
void for_each_pair(VectorView distances, Index rows, Watch& watch, const Use& use) {
  const bool square = distances.size() == rows * rows;
  require(square || distances.size() == rows * (rows - 1) / 2, "Need one distance for each pair of rows.");
  Pacer pacer(watch);
  Index next = 0;
  for (Index i = 0; i < rows; ++i) {
    if (square) next += i + 1;
    for (Index j = i + 1; j < rows; ++j, ++next) {
      require(distances(next) >= 0, "A distance is negative or not finite.");
      use(i, j, distances(next) * distances(next));
    }
    pacer.spend(rows - i);
  }
}

/// The same gains from distances: a cluster's inertia is the sum over its pairs of m_i m_j d^2, over its
/// mass. O(leaves^2) time, in the order of the memory, and O(leaves) space.
[[nodiscard]] inline Vector gains_of_distances(const Branches& tree, VectorView distances, VectorView masses,
                                               Watch& watch) {
  require(masses.size() == tree.leaves(), "Need one mass for each leaf.");
  IndexVector size = IndexVector::Ones(tree.nodes());
  for (Index step = 0; step < tree.merges(); ++step) {
    size(tree.leaves() + step) = size(tree.children(step)[0]) + size(tree.children(step)[1]);
  }
  // With the leaves in drawing order, a pair first meets at the latest of the merges that stand between them.
  IndexVector start = IndexVector::Zero(tree.nodes());
  IndexVector between(tree.leaves());
  for (Index step = tree.merges() - 1; step >= 0; --step) {
    const auto [left, right] = tree.children(step);
    start(left) = start(tree.leaves() + step);
    start(right) = start(left) + size(left);
    between(start(right)) = tree.leaves() + step;
  }
  IndexVector meeting = IndexVector::Zero(tree.leaves());
  Vector pairs = Vector::Zero(tree.nodes());
  for_each_pair(distances, tree.leaves(), watch, [&](Index i, Index j, double squared) {
    if (j == i + 1) {
      meeting(start(i)) = 0;
      for (Index p = start(i) + 1; p < tree.leaves(); ++p) meeting(p) = std::max(meeting(p - 1), between(p));
      for (Index p = start(i); p > 0; --p) meeting(p - 1) = std::max(meeting(p), between(p));
    }
    pairs(meeting(start(j))) += masses(i) * masses(j) * squared;
  });

  Vector mass(tree.nodes());
  mass.head(tree.leaves()) = masses;
  const auto inertia = [&](Index node) { return mass(node) > 0 ? pairs(node) / mass(node) : 0; };
  Vector gains(tree.merges());
  for (Index step = 0; step < tree.merges(); ++step) {
    const auto [left, right] = tree.children(step);
    mass(tree.leaves() + step) = mass(left) + mass(right);
    pairs(tree.leaves() + step) += pairs(left) + pairs(right);
    gains(step) = inertia(tree.leaves() + step) - inertia(left) - inertia(right);
  }
  return gains;
}
}  // namespace inercia
