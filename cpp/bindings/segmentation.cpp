#include <pybind11/numpy.h>

#include "bindings/columns.hpp"
#include "inercia/models/descent.hpp"

namespace inercia::bindings {
namespace {
using segmentation::Node;
/// Nodes cross as rows of eight-byte fields, which kernels/_segmentation.py names.
constexpr Index kFields = 15;
static_assert(sizeof(Node) == kFields * sizeof(Index));

/// (depth, split_count, leaf_count, gain_share, within_share, alpha)
using LimitsTuple = std::tuple<Index, double, double, double, double, std::optional<double>>;

/// NaN, which is missing, passes.
bool are_codes(VectorView values, Index count) {
  return std::ranges::none_of(
      values, [count](double code) { return code < 0 || code >= count || code > std::floor(code); });
}

std::tuple<MatrixOf<Index>, Matrix, IndexVector> grow(MatrixView values,
                                                      const Eigen::Ref<const MatrixOf<Index>>& orders,
                                                      IndexView nominal, VectorView response,
                                                      VectorView weights, VectorView frequencies,
                                                      Index dimensions, const LimitsTuple& fields,
                                                      Index threads) {
  const Index rows = values.cols();
  require(values.size() > 0 && rows < segmentation::kMissing - 1,
          "need from 1 to 2^31 rows, and a predictor");
  require(orders.rows() == values.rows() && orders.cols() == rows && nominal.size() == values.rows(),
          "need an order and a kind for each predictor");
  require(response.size() == rows && weights.size() == rows && frequencies.size() == rows,
          "need a response, a weight and a frequency for each row");
  require((weights.array() > 0 && frequencies.array() >= 1).all() && weights.allFinite() &&
              frequencies.allFinite() && (response.array().abs() <= 1e100).all(),
          "need positive weights and frequencies, and a finite response");
  require(dimensions == 1 || are_codes(response, dimensions), "classes must be numbered from 0");
  for (Index j = 0; j < values.rows(); ++j) {
    require(nominal(j) == 0 || (nominal(j) == 1 && are_codes(values.row(j), INT32_MAX)),
            "a predictor is nominal or not, and its levels must be numbered from 0");
  }
  const auto& [depth, split_count, leaf_count, gain_share, within_share, alpha] = fields;
  const segmentation::Limits limits{depth, split_count, leaf_count, gain_share, within_share, alpha};
  const segmentation::Sample sample{values, orders, nominal, response, weights, frequencies, dimensions};
  const segmentation::Tree tree =
      run_unlocked([&](Watch& watch) { return segmentation::Grower(sample, limits, threads, watch).grow(); });
  MatrixOf<Index> nodes(tree.nodes.size(), kFields);
  std::memcpy(nodes.data(), tree.nodes.data(), tree.nodes.size() * sizeof(Node));
  return {nodes, Matrix::Map(tree.means.data(), nodes.rows(), dimensions),
          IndexVector::Map(tree.levels.data(), std::ssize(tree.levels))};
}

IndexVector descend(const ColumnArrays& arrays, const MatrixOf<Index>& fields, const IndexVector& levels) {
  const Columns data = as_columns(arrays);
  require(fields.rows() > 0 && fields.cols() == kFields, "need a row of fields for each node");
  std::vector<Node> nodes(fields.rows());
  std::memcpy(static_cast<void*>(nodes.data()), fields.data(), nodes.size() * sizeof(Node));
  for (Index k = 0; k < fields.rows(); ++k) {
    const Node& node = nodes[k];
    require(node.predictor < 0 ||
                (node.predictor < data.cols() && k < node.first && node.first < fields.rows() - 1 &&
                 (node.fallback | node.larger | 1) == 1 && 0 <= node.levels_begin &&
                 node.levels_begin <= node.levels_end && node.levels_end <= levels.size()),
            "the nodes do not form a tree on these columns");
  }
  return run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    return segmentation::descend(data, nodes, {levels.data(), static_cast<std::size_t>(levels.size())},
                                 pacer);
  });
}

void bind_segmentation(py::module_& m) {
  m.def("grow_segments", &grow);
  m.def("descend_segments", &descend);
}

const Binder binder(bind_segmentation);
}  // namespace
}  // namespace inercia::bindings
