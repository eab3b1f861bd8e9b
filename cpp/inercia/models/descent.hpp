#pragma once
#include <array>

#include "inercia/linalg/columns.hpp"
#include "inercia/models/segmentation.hpp"

namespace inercia::segmentation {
/// Which child of a split a value goes to.
[[nodiscard]] inline Index side_of(double value, const Node& node, std::span<const Index> levels) {
  if (std::isnan(value)) return node.fallback;
  if (node.levels_begin == node.levels_end) return static_cast<Index>(value >= node.threshold);
  const auto held = levels.subspan(node.levels_begin, node.levels_end - node.levels_begin);
  const auto found =
      std::ranges::lower_bound(held, value, {}, [](Index level) -> double { return level >> 1; });
  return found != held.end() && (*found >> 1) == value ? *found & 1 : node.larger;
}

/// The leaf of each row. The rows of a block go down together, which hides the latency of each.
[[nodiscard]] inline IndexVector descend(const Columns& data, std::span<const Node> nodes,
                                         std::span<const Index> levels, Pacer& pacer) {
  IndexVector leaves = IndexVector::Zero(data.rows());
  Matrix block(kBlockRows, data.cols());
  const Vector zeros = Vector::Zero(data.cols());
  std::array<Index, kBlockRows> moving{};
  for (Index first = 0; first < data.rows(); first += kBlockRows) {
    Index count = std::min(kBlockRows, data.rows() - first);
    data.read(first, count, zeros.data(), block.data(), data.cols());
    std::iota(moving.begin(), moving.end(), 0);
    while (count > 0 && nodes[0].predictor >= 0) {
      Index left = 0;
      for (const Index i : std::span(moving).first(count)) {
        Index& place = leaves(first + i);
        const Node& node = nodes[place];
        place = node.first + side_of(block(i, node.predictor), node, levels);
        moving[left] = i;
        left += static_cast<Index>(nodes[place].predictor >= 0);
      }
      pacer.spend(16 * std::exchange(count, left));
    }
  }
  return leaves;
}
}  // namespace inercia::segmentation
