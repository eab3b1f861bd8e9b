// The exact test of independence for an r x c table (Fisher, Freeman and Halton): the chance, given the
// margins, of a table no likelier than the observed one.
//
// A table's chance falls as its score, the sum of log n_ij!, rises. Tables are paths through a network that
// fills one column at a time, and whose nodes are the row totals still to fill (Mehta and Patel 1983). A
// backward pass finds the least and greatest score that can follow each node. A forward pass then carries
// only the partial scores that these bounds leave undecided.
#pragma once
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <unordered_map>
#include <vector>

#include "inercia/base/watch.hpp"
#include "inercia/random/discrete.hpp"

namespace inercia {
class ExactTest {
 public:
  /// The p-value, or nothing if it needs more than `budget` steps. Needs no more rows than columns, at
  /// least two of each, and no empty line.
  static std::optional<double> p_value(const MatrixOf<Count>& table, Count budget, Watch& watch) {
    // The search recurses through every cell, and must stay within half of a stack of 8 MB.
    constexpr Index kMostFrames = 24'000;
    if (table.cols() * (table.rows() + 4) > kMostFrames) return std::nullopt;
    try {
      return ExactTest(table, budget, watch).run();
    } catch (const OverBudget&) {
      return std::nullopt;
    }
  }

 private:
  struct OverBudget : std::exception {};
  using Totals = std::vector<Count>;
  using Key = __uint128_t;

  struct KeyHash {
    std::size_t operator()(Key key) const { return static_cast<Word>(key) ^ static_cast<Word>(key >> 64); }
  };

  struct Past {
    double score, chance;
  };

  struct Node {
    Totals totals;
    double least = std::numeric_limits<double>::infinity();
    double greatest = 0;
    std::vector<Past> pasts;
  };

  ExactTest(const MatrixOf<Count>& table, Count budget, Watch& watch)
      : budget_(budget), pacer_(watch), stages_(table.cols() - 1) {
    spend(4 * table.sum());
    for (Count k = 0; k <= table.sum(); ++k) {
      log_factorial_.push_back((k + 0.5) * std::log(k + 1.0) - (k + 1) + std::log(2 * std::numbers::pi) / 2 +
                               stirling_remainder(k));
    }
    for (Index i = 0; i < table.rows(); ++i) rows_.push_back(table.row(i).sum());
    for (Index j = 0; j < table.cols(); ++j) columns_.push_back(table.col(j).sum());
    std::ranges::sort(rows_);
    std::ranges::sort(columns_);  // The last column is never listed, so it should be the largest.
    double bits = 0;
    for (const Count total : rows_) bits += std::log2(total + 1.0);
    if (bits > 127) throw OverBudget{};
    for (const Count count : table.reshaped()) threshold_ += log_factorial_[count];
    threshold_ -= 1e-7;  // Tables as likely as the observed one count, in spite of rounding.
  }

  double run() {
    Node root = explore(0, rows_);
    root.pasts.push_back({0, 1});
    double p = advance(0, root);
    for (std::size_t stage = 1; stage < stages_.size(); ++stage) {
      for (auto& [key, node] : stages_[stage]) p += advance(stage, node);
    }
    return std::min(p, 1.0);
  }

  void spend(Count steps) {
    budget_ -= steps;
    if (budget_ < 0) throw OverBudget{};
    pacer_.spend(8 * steps);
  }

  /// Calls `visit(left, score, left_score)` for each way to take `wanted` items from rows `row` onward, which
  /// hold `room`. The scores are the sums of log-factorials of what is taken and of what is left.
  template <class Visit>
  void each_column(Totals& left, std::size_t row, Count wanted, Count room, double score, double left_score,
                   const Visit& visit) {
    const Count here = left[row];
    for (Count taken = std::max<Count>(0, wanted - (room - here)); taken <= std::min(here, wanted); ++taken) {
      left[row] = here - taken;
      const double with = score + log_factorial_[taken];
      const double left_with = left_score + log_factorial_[here - taken];
      if (row + 1 < left.size()) {
        each_column(left, row + 1, wanted - taken, room - here, with, left_with, visit);
      } else {
        visit(left, with, left_with);
      }
    }
    left[row] = here;
  }

  /// Calls `visit(child, score, log_chance)` for each way to fill column `stage`. The last step fills the
  /// last two columns and has no child.
  template <class Visit>
  void each_edge(std::size_t stage, Totals totals, const Visit& visit) {
    Count room = 0;
    double base = 0;
    for (const Count total : totals) {
      room += total;
      base += log_factorial_[total];
    }
    const Count wanted = columns_[stage];
    base += log_factorial_[wanted] + log_factorial_[room - wanted] - log_factorial_[room];
    const bool last = stage + 1 == stages_.size();
    Totals sorted;
    each_column(totals, 0, wanted, room, 0, 0, [&](const Totals& left, double score, double left_score) {
      spend(last ? 1 : 2 * std::ssize(left));
      if (last) return visit(nullptr, score + left_score, base - score - left_score);
      sorted = left;
      std::ranges::sort(sorted);  // Rows are interchangeable from here on.
      return visit(&node_at(stage + 1, sorted), score, base - score - left_score);
    });
  }

  Node& node_at(std::size_t stage, const Totals& totals) {
    Key key = 0;
    for (std::size_t i = 0; i < totals.size(); ++i) key = key * (rows_[i] + 1) + totals[i];
    const auto found = stages_[stage].find(key);
    if (found != stages_[stage].end()) return found->second;
    spend(64);
    return stages_[stage].emplace(key, explore(stage, totals)).first->second;
  }

  Node explore(std::size_t stage, const Totals& totals) {
    Node node;
    node.totals = totals;
    each_edge(stage, totals, [&](const Node* child, double score, double /*log_chance*/) {
      node.least = std::min(node.least, score + (child != nullptr ? child->least : 0));
      node.greatest = std::max(node.greatest, score + (child != nullptr ? child->greatest : 0));
    });
    return node;
  }

  /// Sorts by score and joins equal scores.
  static void merge(std::vector<Past>& pasts) {
    std::ranges::sort(pasts, {}, &Past::score);
    std::size_t kept = 0;
    for (const Past past : pasts) {
      if (kept > 0 && past.score - pasts[kept - 1].score < 1e-10) {
        pasts[kept - 1].chance += past.chance;
      } else {
        pasts[kept++] = past;
      }
    }
    pasts.resize(kept);
  }

  /// Returns the chance of the tables through `node` that are now sure to count, and passes the undecided on.
  double advance(std::size_t stage, Node& node) {
    std::vector<Past> pasts = std::move(node.pasts);
    if (pasts.empty()) return 0;
    merge(pasts);
    std::vector<double> chance_from(pasts.size() + 1);
    for (std::size_t i = pasts.size(); i-- > 0;) chance_from[i] = chance_from[i + 1] + pasts[i].chance;
    const auto first_from = [&](double score) {
      return std::ranges::lower_bound(pasts, score, {}, &Past::score);
    };
    double p = 0;
    each_edge(stage, node.totals, [&](Node* child, double score, double log_chance) {
      const double chance = std::exp(log_chance);
      const auto sure = first_from(threshold_ - score - (child != nullptr ? child->least : 0));
      p += chance * chance_from[sure - pasts.begin()];
      spend(3);
      if (child == nullptr) return;
      for (auto past = first_from(threshold_ - score - child->greatest); past < sure; ++past) {
        spend(10);
        child->pasts.push_back({past->score + score, past->chance * chance});
      }
    });
    return p;
  }

  Count budget_;
  Pacer pacer_;
  std::vector<double> log_factorial_;
  Totals rows_, columns_;
  double threshold_ = 0;
  std::vector<std::unordered_map<Key, Node, KeyHash>> stages_;
};
}  // namespace inercia
