// Bootstrap stability of clusters (Hennig 2007). A replicate draws counts, a refit clusters them again, and
// each observed cluster scores its Jaccard similarity to the replicate's cluster that is most like it.
#pragma once
#include <utility>
#include <variant>

#include "inercia/cluster/group_sums.hpp"
#include "inercia/cluster/linkage.hpp"
#include "inercia/cluster/lloyd.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
/// How the observed clusters were found.
struct Recipe {
  Index clusters;
  Method method;
  Distance distance;
  bool consolidate;
  Index starts;  // If positive, k-means from this many seeds takes the place of the tree.
  Watch* watch;

  /// Replicates already fill the threads, and the caller has checked the memory for all of them.
  [[nodiscard]] LinkageJob job() const {
    return {method, 1, watch, [](Index /*rows*/) {}};
  }

  /// The cluster of each point. Points without mass are left out, and get 0.
  [[nodiscard]] IndexVector labels(MatrixView points, const Vector& masses, VectorView variable_weights,
                                   Stream& stream, Pacer& pacer) const {
    Indices rows;
    for (Index i = 0; i < masses.size(); ++i) {
      if (masses(i) > 0) rows.push_back(i);
    }
    IndexVector all = IndexVector::Zero(masses.size());
    const Index count = std::min(clusters, std::ssize(rows));
    if (count < 2) return all;
    const Matrix drawn = points(rows, Eigen::all);
    const Vector drawn_masses = masses(rows);
    if (starts > 0) {
      const Lloyd lloyd(drawn, drawn_masses);
      Clustering best;
      for (Index start = 0; start < starts; ++start) {
        Clustering found = lloyd.run(lloyd.seeds(count, true, stream, pacer), {}, pacer);
        if (Lloyd::improves(found, best)) best = std::move(found);
      }
      all(rows) = best.labels;
    } else {
      const Branches tree(linkage_of_points(drawn, drawn_masses, variable_weights, distance, job()));
      const IndexVector labels = cut(tree, count);
      all(rows) = consolidate ? Lloyd(drawn, drawn_masses).consolidate(labels, count, pacer) : labels;
    }
    return all;
  }
};

/// The clusters of a replicate, and what each row counts for when they are compared.
struct Reclustered {
  IndexVector labels;
  Vector weights;
};

/// The counts are copies of each point, and one copy weighs `weights`.
struct PointRefit {
  MatrixView points;
  VectorView weights;
  VectorView variable_weights;

  Reclustered operator()(const Vector& copies, const Recipe& recipe, Stream& stream, Pacer& pacer) const {
    const Vector masses = copies.cwiseProduct(weights);
    return {recipe.labels(points, masses, variable_weights, stream, pacer), masses};
  }
};

/// The same for rows known by their distances.
struct DistanceRefit {
  VectorView distances;
  VectorView weights;

  Reclustered operator()(const Vector& copies, const Recipe& recipe, Stream& /*stream*/,
                         Pacer& /*pacer*/) const {
    const Vector masses = copies.cwiseProduct(weights);
    return {cut(Branches(linkage_of_distances(distances, masses, recipe.job())), recipe.clusters), masses};
  }
};

/// The counts are a table, whose profiles are placed on `axes`: columns by axes, or with no axis the
/// replicate's own chi-square space. Each row counts once, so that a light one that wanders is seen.
struct TableRefit {
  MatrixView axes;

  Reclustered operator()(const Vector& cells, const Recipe& recipe, Stream& stream, Pacer& pacer) const {
    const auto table = Matrix::Map(cells.data(), cells.size() / axes.rows(), axes.rows());
    const Vector totals = table.rowwise().sum();
    Matrix points = totals.cwiseMax(1.0).cwiseInverse().asDiagonal() * table;
    if (axes.cols() > 0) {
      points = points * axes;
    } else {
      points.array().rowwise() /= table.colwise().sum().array().max(1.0).sqrt().eval();
    }
    return {recipe.labels(points, totals, Vector::Ones(points.cols()), stream, pacer), totals.cwiseMin(1.0)};
  }
};

template <class Refit>
class Recovery {
 public:
  Recovery(const Refit& refit, const Recipe& recipe, const IndexVector& observed, MatrixOutput jaccard)
      : refit_(&refit), recipe_(recipe), observed_(&observed), jaccard_(jaccard) {}

  void add(const LaneMatrix& draw, const Batch& batch, Pacer& pacer) {
    Vector counts(draw.cols());
    for (Index lane = 0; lane < batch.active; ++lane) {
      for (Index cell = 0; cell < counts.size(); ++cell) counts(cell) = draw.row(0)[cell][lane];
      // The seeds of k-means must not reuse the numbers that drew the counts.
      Stream stream(batch.plan->seed, ~batch.plan->stream, batch.index(lane));
      jaccard_.row(batch.offset + lane) = similarities((*refit_)(counts, recipe_, stream, pacer));
    }
  }

  static std::monostate take() { return {}; }

 private:
  /// A cluster with no row in the replicate scores 0.
  [[nodiscard]] Vector similarities(const Reclustered& found) const {
    Matrix shared = Matrix::Zero(recipe_.clusters, recipe_.clusters);
    for (Index i = 0; i < observed_->size(); ++i)
      shared((*observed_)(i), found.labels(i)) += found.weights(i);
    const Vector ours = shared.rowwise().sum();
    const Vector theirs = shared.colwise().sum();
    Vector best = Vector::Zero(recipe_.clusters);
    for (Index a = 0; a < best.size(); ++a) {
      for (Index b = 0; b < best.size(); ++b) {
        if (shared(a, b) > 0)
          best(a) = std::max(best(a), shared(a, b) / (ours(a) + theirs(b) - shared(a, b)));
      }
    }
    return best.cwiseMin(1.0);
  }

  const Refit* refit_;
  Recipe recipe_;
  const IndexVector* observed_;
  MatrixOutput jaccard_;
};

/// Multinomial counts, costed as the clustering that follows so that even short runs are shared out.
struct CountsToCluster {
  CountTables counts;

  [[nodiscard]] Count cost() const { return 256 * counts.cost(); }
  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) { return counts.draw(batch, pacer); }
};

/// Fills `jaccard`, replicates by clusters, drawing as many items as `counts` holds in its proportions.
template <class Refit>
void cluster_stability(const Plan& plan, const Vector& counts, const Refit& refit, const Recipe& recipe,
                       const IndexVector& observed, MatrixOutput jaccard) {
  require(jaccard.rows() == plan.count && jaccard.cols() == recipe.clusters,
          "Need an output of replicates by clusters.");
  require(counts.sum() >= 1 && counts.sum() <= kMaxTotal, "The counts must add up to between 1 and 1e15.");
  Pacer pacer(*recipe.watch);
  const SharedMultinomial law(std::llround(counts.sum()), counts, pacer);
  const CountsToCluster scheme{CountTables(1, counts.size(), law)};
  run_replicates(
      plan, scheme, Recovery(refit, recipe, observed, jaccard), [](std::monostate) { return true; },
      *recipe.watch);
}
}  // namespace inercia
