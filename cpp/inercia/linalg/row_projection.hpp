// Products of rows with a matrix, in one pass over the data. Each row has a lane, so one score wastes none.
#pragma once
#include "inercia/base/threads.hpp"
#include "inercia/linalg/columns.hpp"

namespace inercia {
/// Calls `use(first, count, cells, scores)` for each block of rows, which are the columns of both matrices:
/// cells = (x - centre)' and scores = matrix' cells. O(columns * scores) a row.
template <class Use>
void for_each_projection(const Columns& data, VectorView centre, MatrixView matrix, Index threads,
                         Watch& watch, const Use& use) {
  const Index cols = data.cols();
  PaddedMatrix padded(matrix.cols(), cols);
  padded.matrix() = matrix.transpose();
  const Index task_rows = kBlockRows * (1 + 8192 / (cols + matrix.size() / 8 + 1));
  parallel_for((data.rows() + task_rows - 1) / task_rows, threads, watch, [&](Index task) {
    PaddedMatrix cells(cols, kBlockRows);
    PaddedMatrix scores(matrix.cols(), kBlockRows);
    const Index end = std::min((task + 1) * task_rows, data.rows());
    for (Index first = task * task_rows; first < end; first += kBlockRows) {
      const Index count = std::min(kBlockRows, end - first);
      data.read_turned(first, count, centre.data(), cells);
      std::fill_n(scores.row(0), round_up(scores.rows(), kTileRows) * scores.stride(), 0.0);
      if (matrix.cols() == 1) {
        add_product<1>(padded.top(1), cells.top(cols), scores, Part::kWhole, [] {});
      } else {
        add_product(padded.top(matrix.cols()), cells.top(cols), scores, Part::kWhole, [] {});
      }
      use(first, count, cells, scores);
    }
  });
}

/// scores = ((x - centre) matrix)', and unless `metric` is empty, squares = sum_j metric_j (x_j -
/// centre_j)^2.
inline void project_rows(const Columns& data, VectorView centre, MatrixView matrix, VectorView metric,
                         MatrixOutput scores, Eigen::Ref<Vector> squares, Index threads, Watch& watch) {
  const auto keep = [&](Index first, Index count, const PaddedMatrix& cells, PaddedMatrix& block) {
    scores.middleCols(first, count) = block.matrix().leftCols(count);
    if (metric.size() == 0) return;
    std::array<Lanes, kBlockRows / kLanes> totals{};
    for (Index j = 0; j < cells.rows(); ++j) {
      for (Index v = 0; v < std::ssize(totals); ++v) {
        const Lanes cell = load(cells.row(j) + v * kLanes);
        totals[v] = multiply_add(cell * metric(j), cell, totals[v]);
      }
    }
    std::memcpy(&squares(first), totals.data(), count * sizeof(double));
  };
  for_each_projection(data, centre, matrix, threads, watch, keep);
}

/// For each row, the first place at which (x - centre) matrix + offsets is largest; -1 if a product is not
/// finite.
inline void largest_scores(const Columns& data, VectorView centre, MatrixView matrix, VectorView offsets,
                           Eigen::Ref<IndexVector> places, Index threads, Watch& watch) {
  const auto choose = [&](Index first, Index count, const PaddedMatrix& /*cells*/,
                          const PaddedMatrix& scores) {
    std::array<LaneMask, kBlockRows / kLanes> chosen{};
    for (Index v = 0; v < std::ssize(chosen); ++v) {
      Lanes largest = broadcast(-std::numeric_limits<double>::infinity());
      Lanes spoilt{};
      for (Index k = 0; k < scores.rows(); ++k) {
        const Lanes product = load(scores.row(k) + v * kLanes);
        const Lanes score = product + offsets(k);
        chosen[v] = score > largest ? LaneMask{} + k : chosen[v];
        largest = max(score, largest);
        spoilt += 0 * product;
      }
      chosen[v] |= spoilt != 0;
    }
    std::memcpy(&places(first), chosen.data(), count * sizeof(Index));
  };
  for_each_projection(data, centre, matrix, threads, watch, choose);
}
}  // namespace inercia
