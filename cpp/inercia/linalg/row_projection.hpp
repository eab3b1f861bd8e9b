#pragma once
#include "inercia/base/threads.hpp"
#include "inercia/linalg/columns.hpp"

namespace inercia {
/// scores = (x - centre) matrix, and unless `metric` is empty, squares = sum_j metric_j (x_j - centre_j)^2.
/// One pass over the data, in O(columns * scores) a row.
inline void project_rows(const Columns& data, VectorView centre, MatrixView matrix, VectorView metric,
                         MatrixOutput scores, Eigen::Ref<Vector> squares, Index threads, Watch& watch) {
  const Index cols = data.cols();
  PaddedMatrix padded(cols, matrix.cols());
  PaddedMatrix weights(1, cols);
  padded.matrix() = matrix;
  weights.matrix().leftCols(metric.size()) = metric.transpose();
  const Index task_rows = kBlockRows * (1 + 8192 / (cols + matrix.size() / 8 + 1));
  parallel_for((data.rows() + task_rows - 1) / task_rows, threads, watch, [&](Index task) {
    PaddedMatrix block(kBlockRows, cols);
    PaddedMatrix out(kBlockRows, matrix.cols());
    Columns::Ahead ahead(data);
    const Index end = std::min((task + 1) * task_rows, data.rows());
    for (Index first = task * task_rows; first < end; first += kBlockRows) {
      const Index count = std::min(kBlockRows, end - first);
      data.read(first, count, centre.data(), block.row(0), block.stride());
      ahead.aim(first + kBlockRows, kBlockRows / kTileRows * (matrix.cols() / kTileWidth + 1));
      std::fill_n(out.row(0), kBlockRows * out.stride(), 0.0);
      add_product(block.top(count), padded.top(cols), out, Part::kWhole, [&] { ahead.step(); });
      scores.middleRows(first, count) = out.matrix().topRows(count);
      for (Index i = 0; i < count && metric.size() > 0; ++i) {
        Lanes total{};
        for (Index j = 0; j < cols; j += kLanes) {
          const Lanes cells = load(block.row(i) + j);
          total = multiply_add(cells * load(weights.row(0) + j), cells, total);
        }
        squares(first + i) = sum(total);
      }
    }
  });
}
}  // namespace inercia
