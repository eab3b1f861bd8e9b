// Categorical answers as integer codes, one row of codes for each question. Every level of every question has
// a slot, numbered question by question; a missing answer is one more level, the last.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "inercia/base/errors.hpp"
#include "inercia/base/lanes.hpp"
#include "inercia/base/watch.hpp"

namespace inercia {
template <class Code>
using CodesView = Eigen::Ref<const MatrixOf<Code>>;
using Codes = MatrixOf<std::uint16_t>;

struct Questions {
  /// `answered` counts the slots of each question that are answers: all of them, or all but the last.
  Questions(IndexView sizes, IndexView answered_sizes) : starts(sizes.size() + 1), answered(answered_sizes) {
    require(sizes.size() > 0 && sizes.minCoeff() > 0 && sizes.maxCoeff() <= 65536,
            "need 1 to 65,536 levels for each question");
    require(answered.size() == sizes.size() && answered.minCoeff() > 0 &&
                (sizes - answered).minCoeff() >= 0 && (sizes - answered).maxCoeff() <= 1,
            "a question has at least one level that is an answer, and at most one that is not");
    starts(0) = 0;
    for (Index q = 0; q < sizes.size(); ++q) {
      starts(q + 1) = starts(q) + sizes(q);
      of_slot.resize(starts(q + 1), q);
    }
  }

  [[nodiscard]] Index count() const { return answered.size(); }
  [[nodiscard]] Index slots() const { return starts(count()); }
  [[nodiscard]] Index size(Index q) const { return starts(q + 1) - starts(q); }

  template <class Code>
  void check(const CodesView<Code>& codes) const {
    require(codes.rows() == count(), "need one row of codes for each question");
    for (Index q = 0; q < count(); ++q) {
      Code largest = 0;
      const Code* row = codes.row(q).data();
      for (Index i = 0; i < codes.cols(); ++i) largest = std::max(largest, row[i]);
      require(largest < size(q), "a code is past the levels of its question");
    }
  }

  void check_slots(const IndexVector& chosen) const {
    require(chosen.size() > 0 && chosen.minCoeff() >= 0 && chosen.maxCoeff() < slots() &&
                std::ranges::is_sorted(chosen),
            "need at least one slot, and slots that exist, in ascending order");
  }

  IndexVector starts, answered;
  std::vector<Index> of_slot;
};

/// Renumbers the codes that occur from 0, in order, and returns their old values.
template <class Code>
std::vector<Index> compact(Code* codes, Index size) {
  Code largest = 0;
  for (Index i = 0; i < size; ++i) largest = std::max(largest, codes[i]);
  std::vector<Code> storage(Index{largest} + 1);
  Code* renumbered = storage.data();
  // Usually the first few individuals show that every code occurs.
  for (Index first = 0, end = 0; first < size && std::ranges::count(storage, 0) > 0; first = end) {
    end = std::min(2 * first + 1024, size);
    for (Index i = first; i < end; ++i) renumbered[codes[i]] = 1;
  }
  std::vector<Index> used;
  for (Index code = 0; code < std::ssize(storage); ++code) {
    if (renumbered[code] == 0) continue;
    renumbered[code] = static_cast<Code>(used.size());
    used.push_back(code);
  }
  if (!used.empty() && used.back() >= std::ssize(used)) {
    for (Index i = 0; i < size; ++i) codes[i] = renumbered[codes[i]];
  }
  return used;
}

template <class Sums, class Code>
void add_levels(Sums* sums, const Sums* levels, const Code* answers, Index count) {
  for (Index i = 0; i < count; ++i) {
    const Sums& level = levels[answers[i]];
    for (std::size_t part = 0; part < level.size(); ++part) sums[i][part] += level[part];
  }
}

/// sums(k, i) = the sum over the questions of values(slot of individual i, k): the indicator matrix times
/// `values`.
template <class Code>
void sum_by_individual(const CodesView<Code>& codes, const Questions& questions, MatrixView values,
                       MatrixOutput sums, Pacer& pacer) {
  constexpr Index kWidth = 8;
  constexpr Index kRows = 128;  // Their sums stay in the first-level cache while each question adds to them.
  using Sums = std::array<Lanes, kWidth / kLanes>;
  std::vector<Sums> table(values.rows());
  std::array<Sums, kRows> block;
  for (Index first = 0; first < values.cols(); first += kWidth) {
    const Index width = std::min(kWidth, values.cols() - first);
    for (Index slot = 0; slot < values.rows(); ++slot) {
      for (Index k = 0; k < width; ++k) table[slot][k / kLanes][k % kLanes] = values(slot, first + k);
    }
    for (Index begin = 0; begin < codes.cols(); begin += kRows) {
      const Index rows = std::min(kRows, codes.cols() - begin);
      block.fill(Sums{});
      for (Index q = 0; q < codes.rows(); ++q) {
        add_levels(block.data(), &table[questions.starts(q)], codes.row(q).data() + begin, rows);
      }
      for (Index k = 0; k < width; ++k) {
        double* out = &sums(first + k, begin);
        for (Index i = 0; i < rows; ++i) out[i] = block[i][k / kLanes][k % kLanes];
      }
      pacer.spend(rows * codes.rows());
    }
  }
}
}  // namespace inercia
