// Grows a tree of exact binary splits. Each predictor is sorted once, and every split divides all of those
// orders in place, so that a level of the tree costs O(rows * predictors).
#pragma once
#include <algorithm>
#include <cmath>
#include <optional>

#include "inercia/base/errors.hpp"
#include "inercia/base/threads.hpp"
#include "inercia/models/groupings.hpp"
#include "inercia/models/split_test.hpp"
#include "inercia/models/thresholds.hpp"

namespace inercia::segmentation {
struct Sample {
  MatrixView values;                          // A row for each predictor. NaN is missing.
  Eigen::Ref<const MatrixOf<Index>> orders;   // What sorts each of those rows, with NaN last.
  IndexView nominal;                          // Whether its values are the codes of unordered levels.
  VectorView response, weights, frequencies;  // Weights include the frequencies.
  Index dimensions;                           // 1 for a number, or else how many classes the response codes.
};

struct Limits {
  Index depth;
  double split_count, leaf_count, gain_share, within_share;
  std::optional<double> alpha;
};

/// Its children are `first` and the next. `fallback` is the side of a missing value, and `larger` that of a
/// level that the node did not hold. It lists each level that it did as twice its code, plus its side.
struct Node {
  Index predictor = -1, first = 0, fallback = 0, larger = 0, levels_begin = 0, levels_end = 0;
  Index saw_missing = 0, exact = 1;
  double count = 0, weight = 0, inertia = 0, gain = 0;
  double threshold = 0, gap = 0;  // The gap is between the two values around the threshold.
  double pvalue = std::numeric_limits<double>::quiet_NaN();
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<double> means;  // Node by node.
  std::vector<Index> levels;
};

class Grower {
 public:
  Grower(const Sample& sample, const Limits& limits, Index threads, Watch& watch)
      : sample_(&sample),
        limits_(limits),
        threads_(threads),
        watch_(&watch),
        count_(sample.values.cols()),
        measured_(sample.dimensions == 1 &&
                  (sample.response.array() != 0 && sample.response.array() != 1).any()),
        entries_(sample.values.size()),
        rows_(count_),
        second_(count_),
        splits_(sample.values.rows()) {
    for_each_predictor({0, 0, count_, 0}, [this](Index j) { rank(j); });
  }

  Tree grow() {
    std::vector<Task> waiting{{0, 0, count_, 0}};
    add_nodes(1);
    while (!waiting.empty()) {
      const Task task = waiting.back();
      waiting.pop_back();
      const Segment node = measure(task);
      if (task.depth >= limits_.depth || node.size.count < limits_.split_count || node.inertia <= 0) continue;
      const std::optional<Index> chosen = choose(task, node);
      if (!chosen) continue;
      const Index first = std::ssize(tree_.nodes);
      const Index middle = task.end - record(task, node, *chosen);
      add_nodes(2);
      // Leaves are measured through the first predictor alone.
      const bool last = task.depth + 1 >= limits_.depth;
      last ? divide(task, 0) : for_each_predictor(task, [&](Index j) { divide(task, j); });
      waiting.push_back({first + 1, middle, task.end, task.depth + 1});
      waiting.push_back({first, task.begin, middle, task.depth + 1});
    }
    return std::move(tree_);
  }

 private:
  struct Task {
    Index node, begin, end, depth;
  };

  [[nodiscard]] std::span<Entry> entries(const Task& task, Index predictor) {
    return std::span(entries_).subspan(predictor * count_ + task.begin, task.end - task.begin);
  }

  template <class Work>
  void for_each_predictor(const Task& task, const Work& work) {
    const Index predictors = std::ssize(splits_);
    parallel_for(predictors, (task.end - task.begin) * predictors > (1 << 16) ? threads_ : 1, *watch_, work);
  }

  void add_nodes(Index more) {
    tree_.nodes.resize(tree_.nodes.size() + more);
    tree_.means.resize(tree_.nodes.size() * sample_->dimensions);
  }

  void rank(Index j) {
    std::vector<char> seen(count_);
    std::int32_t rank = 0;
    double previous = -std::numeric_limits<double>::infinity();
    for (Index i = 0; i < count_; ++i) {
      const Index row = sample_->orders(j, i);
      require(row >= 0 && row < count_ && std::exchange(seen[row], 1) == 0,
              "an order must list each row once");
      const double value = sample_->values(j, row);
      require(std::isnan(value) || (value >= previous && std::isfinite(value)),
              "an order must sort its values");
      rank += static_cast<std::int32_t>(std::exchange(previous, value) != value && !std::isnan(value));
      entries_[j * count_ + i] = {static_cast<std::int32_t>(row), std::isnan(value) ? kMissing : rank};
    }
  }

  /// Describes a node, and sets the values of its rows.
  Segment measure(const Task& task) {
    const Index dimensions = sample_->dimensions;
    const Entries members = entries(task, 0);
    Segment node{rows_.data(), {}, std::vector<double>(dimensions), 0, limits_.leaf_count};
    // Deviations from one member are exact zeros if the response is constant.
    const double base = sample_->response(members[0].row);
    double shift = 0;
    for (const auto [i, rank] : members) {
      node.size.add(sample_->weights(i), sample_->frequencies(i));
      shift += sample_->weights(i) * (sample_->response(i) - base);
    }
    shift /= node.size.weight;
    for (const auto [i, rank] : members) {
      const double weight = sample_->weights(i);
      const double deviation = dimensions > 1 ? 1 : sample_->response(i) - base - shift;
      const Index dimension = dimensions > 1 ? static_cast<Index>(sample_->response(i)) : 0;
      rows_[i] = {weight * deviation, weight, sample_->frequencies(i), dimension};
      node.means[dimension] += weight * deviation;
      if (dimensions == 1) node.inertia += weight * deviation * deviation;
    }
    for (Index k = 0; k < dimensions; ++k) {
      const double mean = node.means[k] /= node.size.weight;
      if (dimensions > 1) node.inertia += node.size.weight * mean * (1 - mean);
      tree_.means[task.node * dimensions + k] = dimensions > 1 ? mean : base + shift;
    }
    Node& out = tree_.nodes[task.node];
    out.count = node.size.count;
    out.weight = node.size.weight;
    out.inertia = node.inertia;
    return node;
  }

  /// Returns the predictor of the best split that passes the limits and the test, with its sides marked.
  std::optional<Index> choose(const Task& task, const Segment& node) {
    if (node.size.count < 2 * limits_.leaf_count) return {};
    for_each_predictor(task, [&](Index j) {
      Pacer pacer(*watch_);
      splits_[j] = sample_->nominal(j) != 0 ? Groupings(node, entries(task, j), pacer).best()
                                            : best_threshold(node, entries(task, j));
    });
    if (task.node == 0) std::ranges::transform(splits_, std::back_inserter(root_gains_), &Split::gain);
    Node& out = tree_.nodes[task.node];

    const double searched = std::ranges::count_if(splits_, [](const Split& split) { return split.gain > 0; });
    const double least =
        std::max(limits_.gain_share * tree_.nodes[0].inertia, (1 - limits_.within_share) * node.inertia);
    for (;; watch_->check()) {
      const Index j = leader(node);
      if (splits_[j].gain <= 0 || splits_[j].gain < least - node.tie()) return {};
      mark(entries(task, j), splits_[j]);
      if (!limits_.alpha) return j;
      const SplitTest test(node, entries(task, j), second_, measured_);
      if (const double pvalue = searched * test.pvalue(splits_[j], *limits_.alpha / searched);
          pvalue <= *limits_.alpha) {
        out.pvalue = pvalue;
        return j;
      }
      splits_[j].gain = 0;
    }
  }

  /// Of predictors that tie, the one that splits the whole sample best, and then the first.
  [[nodiscard]] Index leader(const Segment& node) const {
    const double most = std::ranges::max_element(splits_, {}, &Split::gain)->gain;
    Index best = -1;
    for (Index j = 0; j < std::ssize(splits_); ++j) {
      if (splits_[j].gain < most - node.tie()) continue;
      if (best < 0 || root_gains_[j] > root_gains_[best] + kTie * tree_.nodes[0].inertia) best = j;
    }
    return std::max<Index>(best, 0);
  }

  void mark(Entries members, const Split& split) {
    for (Index i = 0, level = 0; i < std::ssize(members); ++i) {
      const auto [row, rank] = members[i];
      level += static_cast<Index>(i > 0 && rank != members[i - 1].rank);
      const bool above = rank == kMissing ? !split.missing_first : i >= split.cut;
      second_[row] = split.second.empty() ? static_cast<char>(above) : split.second[level];
    }
  }

  /// Writes the marked split in the tree, and returns how many rows its second child has.
  Index record(const Task& task, const Segment& node, Index j) {
    const Entries members = entries(task, j);
    const Split& split = splits_[j];
    const auto value = [&](Index i) { return sample_->values(j, members[i].row); };
    Node& out = tree_.nodes[task.node];
    out.predictor = j;
    out.first = std::ssize(tree_.nodes);
    out.gain = split.gain;
    out.exact = static_cast<Index>(std::ranges::all_of(splits_, [&](const Split& other) {
      return other.gain <= 0 || other.ceiling <= split.gain + node.tie();
    }));
    Size second;
    for (const auto [row, rank] : members) second.add(second_[row] * rows_[row].weight, second_[row]);
    out.larger = static_cast<Index>(second.weight > (0.5 + kTie) * node.size.weight);
    const Index present = count_present(members);
    out.saw_missing = static_cast<Index>(present < std::ssize(members));
    out.fallback = out.saw_missing != 0 ? static_cast<Index>(second_[members.back().row] != 0) : out.larger;
    out.levels_begin = std::ssize(tree_.levels);
    if (!split.second.empty()) {
      for (Index i = 0; i < present; ++i) {
        if (i > 0 && members[i].rank == members[i - 1].rank) continue;
        tree_.levels.push_back(2 * static_cast<Index>(value(i)) + second_[members[i].row]);
      }
    } else if (split.cut == present) {
      out.threshold = std::numeric_limits<double>::infinity();
    } else {
      const double low = value(split.cut - 1);
      const double high = value(split.cut);
      out.threshold = std::max(low / 2 + high / 2, std::nextafter(low, high));
      out.gap = high - low;
    }
    out.levels_end = std::ssize(tree_.levels);
    return static_cast<Index>(second.count);
  }

  /// A stable partition without branches, which could not be predicted.
  void divide(const Task& task, Index j) {
    const std::span<Entry> members = entries(task, j);
    Eigen::Matrix<std::int64_t, Eigen::Dynamic, 1> aside(members.size());
    const char* sides = second_.data();
    std::int64_t* others = aside.data();
    Entry* kept = members.data();
    for (const Entry entry : members) {
      const bool second = sides[entry.row] != 0;
      *kept = entry;
      *others = std::bit_cast<std::int64_t>(entry);
      kept += static_cast<Index>(!second);
      others += static_cast<Index>(second);
    }
    std::transform(aside.data(), others, kept, [](std::int64_t bits) { return std::bit_cast<Entry>(bits); });
  }

  const Sample* sample_;
  Limits limits_;
  Index threads_;
  Watch* watch_;
  Index count_;
  bool measured_;               // The response is neither classes nor 0 and 1.
  std::vector<Entry> entries_;  // Predictor by predictor.
  std::vector<Row> rows_;
  std::vector<char> second_;
  std::vector<Split> splits_;
  std::vector<double> root_gains_;
  Tree tree_;
};
}  // namespace inercia::segmentation
