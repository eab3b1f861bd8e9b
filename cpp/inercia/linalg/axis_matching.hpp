// Lines a replicate's axes up with the observed ones, whose order and signs it does not share.
#pragma once
#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
/// The permutation with the least total cost, by shortest augmenting paths (the Hungarian method).
class Assignment {
 public:
  explicit Assignment(Index size) : size_(size), owner_(size), row_price_(size), price_(size), path_(size) {}

  /// For each column, the row that takes it.
  const std::vector<Index>& solve(const Matrix& cost) {
    std::ranges::fill(owner_, kNone);
    std::ranges::fill(price_, 0);
    waiting_.clear();
    // Most rows simply get their cheapest column.
    for (Index i = 0; i < size_; ++i) {
      Index best = 0;
      for (Index j = 1; j < size_; ++j) best = cost(i, j) < cost(i, best) ? j : best;
      row_price_[i] = cost(i, best);
      if (owner_[best] == kNone) {
        owner_[best] = i;
      } else {
        waiting_.push_back(i);
      }
    }
    for (const Index row : waiting_) augment(cost, row);
    return owner_;
  }

 private:
  static constexpr Index kNone = -1;

  struct Step {
    double distance;
    Index previous;  // The column whose owner moves here, or kNone for the new row.
    bool settled;
  };

  /// Dijkstra's search from `start` to a free column, on costs that the prices keep non-negative.
  void augment(const Matrix& cost, Index start) {
    std::ranges::fill(path_, Step{std::numeric_limits<double>::infinity(), kNone, false});
    Index column = kNone;
    double reached = 0;
    for (Index row = start; row != kNone; row = owner_[column]) {
      Index nearest = kNone;
      for (Index j = 0; j < size_; ++j) {
        if (path_[j].settled) continue;
        const double distance = reached + cost(row, j) - row_price_[row] - price_[j];
        if (distance < path_[j].distance) path_[j] = {distance, column, false};
        if (nearest == kNone || path_[j].distance < path_[nearest].distance) nearest = j;
      }
      column = nearest;
      reached = path_[column].distance;
      path_[column].settled = true;
    }
    row_price_[start] += reached;
    for (Index j = 0; j < size_; ++j) {
      if (!path_[j].settled || j == column) continue;
      price_[j] -= reached - path_[j].distance;
      row_price_[owner_[j]] += reached - path_[j].distance;
    }
    for (; path_[column].previous != kNone; column = path_[column].previous) {
      owner_[column] = owner_[path_[column].previous];
    }
    owner_[column] = start;
  }

  Index size_;
  std::vector<Index> owner_, waiting_;
  std::vector<double> row_price_, price_;
  std::vector<Step> path_;
};

/// Finds in each lane the signed permutation of replicate axes that agrees most with the observed axes, and
/// then the rotation that does so within each block of close axes.
class AxisMatcher {
 public:
  /// blocks(k) numbers the block of observed axis k; the axes of a block are neighbours.
  explicit AxisMatcher(IndexView blocks)
      : size_(blocks.size()),
        cost_(size_, size_),
        assignment_(size_),
        alignment_(size_, size_),
        square_(size_, size_),
        update_(size_, size_) {
    for (Index begin = 0, end = 1; end <= size_; ++end) {
      if (end < size_ && blocks(end) == blocks(begin)) continue;
      if (end - begin > 1) rotated_.emplace_back(begin, end);
      begin = end;
    }
  }

  /// agreement(a, b), from -1 to 1, is the cosine of observed axis a with replicate axis b. In the result,
  /// row a holds the weights of the replicate axes that stand for observed axis a.
  const LaneMatrix& match(const LaneMatrix& agreement, Pacer& pacer) {
    std::fill_n(alignment_.row(0), size_ * size_, Lanes{});
    for (Index lane = 0; lane < kLanes; ++lane) {
      for (Index i = 0; i < cost_.size(); ++i) cost_(i) = -std::abs(agreement.row(0)[i][lane]);
      const std::vector<Index>& observed = assignment_.solve(cost_);
      for (Index b = 0; b < size_; ++b) {
        alignment_(observed[b], b)[lane] = std::copysign(1.0, agreement(observed[b], b)[lane]);
      }
      pacer.spend(size_ * size_ * size_);
    }
    for (const auto& [begin, end] : rotated_) rotate(agreement, begin, end, pacer);
    return alignment_;
  }

 private:
  /// Procrustes: the orthogonal polar factor of the block's agreement with the replicate axes matched to it,
  /// by the Newton-Schulz iteration X <- X + (I - X X') X / 2.
  void rotate(const LaneMatrix& agreement, Index begin, Index end, Pacer& pacer) {
    const Index count = end - begin;
    const Window<Lanes> x{alignment_.row(begin), count, size_, size_, 1};
    for (Index b = 0; b < size_; ++b) {
      Lanes matched{};
      for (Index a = 0; a < count; ++a) matched += abs(x(a, b));
      for (Index a = 0; a < count; ++a) x(a, b) = matched * agreement(begin + a, b);
    }
    const Window<Lanes> square{square_.row(0), count, count, count, 1};
    const Window<Lanes> update = update_.all().top(count);
    LaneMask open = ~LaneMask{};
    for (int iteration = 0; iteration < 100 && any(open); ++iteration) {
      multiply_rows(x, x, square, pacer);
      multiply_rows(square, x.transposed(), update, pacer);
      Lanes change{};
      for (Index i = 0; i < count * size_; ++i) {
        const Lanes step = select(open, (x.data[i] - update.data[i]) * 0.5, Lanes{});
        x.data[i] += step;
        change = max(change, abs(step));
      }
      open &= change > 1e-9;  // Convergence is quadratic, so this step has left only rounding.
    }
  }

  Index size_;
  Matrix cost_;
  Assignment assignment_;
  LaneMatrix alignment_, square_, update_;
  std::vector<std::pair<Index, Index>> rotated_;
};
}  // namespace inercia
