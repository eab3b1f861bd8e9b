// The Burt table Z'WZ from integer codes, for one set of weights or for one in each lane.
//
// Neighbouring questions are packed into one code of a few dozen levels. One pass over the individuals then
// crosses two packs, and so all the pairs of their questions, in a table that stays in the first-level cache.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/survey/answers.hpp"

namespace inercia {
class PackedAnswers {
 public:
  struct Pack {
    Index first, end;       // Its questions.
    MatrixOf<Index> slots;  // For each packed code, the slot of each question.
  };

  /// With a `split` above 0, only the questions before it are crossed with those from it on.
  template <class Code>
  PackedAnswers(const CodesView<Code>& codes, const Questions& questions, Index split)
      : starts_(questions.starts), split_(split) {
    const double limit =
        std::min(36.0, std::sqrt(codes.cols()) / 2);  // Unpacking must cost less than it saves.
    for (Index first = 0, end = 0; first < questions.count(); first = end) {
      Index size = questions.size(end++);
      while (end < questions.count() && end != split && size * questions.size(end) <= limit)
        size *= questions.size(end++);
      MatrixOf<Index> slots(size, end - first);
      for (Index code = 0; code < size; ++code) {
        for (Index q = end - 1, rest = code; q >= first; rest /= questions.size(q--)) {
          slots(code, q - first) = starts_(q) + rest % questions.size(q);
        }
      }
      packs_.push_back({first, end, slots});
    }
    codes_.resize(std::ssize(packs_), codes.cols());
    pack(codes);
  }

  /// Takes other answers to the same questions.
  template <class Code>
  void pack(const CodesView<Code>& codes) {
    const Index individuals = codes.cols();
    for (Index g = 0; g < codes_.rows(); ++g) {
      std::uint16_t* packed = codes_.row(g).data();
      std::copy_n(codes.row(packs_[g].first).data(), individuals, packed);
      for (Index q = packs_[g].first + 1; q < packs_[g].end; ++q) {
        const auto size = static_cast<std::uint16_t>(starts_(q + 1) - starts_(q));
        const Code* answers = codes.row(q).data();
        for (Index i = 0; i < individuals; ++i)
          packed[i] = static_cast<std::uint16_t>(packed[i] * size + answers[i]);
      }
    }
  }

  /// Rough operations for one table.
  [[nodiscard]] Count cost() const {
    return codes_.size() * codes_.rows() / 2 + starts_.maxCoeff() * starts_.maxCoeff();
  }

  /// Writes the symmetric table, slots by slots. `joint` is working memory.
  template <class Entry>
  void burt(const Entry* weights, Window<Entry> out, std::vector<Entry>& joint, Pacer& pacer) const {
    std::fill_n(out.data, out.rows * out.cols, Entry{});
    // Several small tables share a pass, and so its loads. One table of Lanes fills the cache alone.
    constexpr Index kTogether = sizeof(Entry) == sizeof(double) ? 4 : 1;
    const Index before_split = std::ranges::lower_bound(packs_, split_, {}, &Pack::first) - packs_.begin();
    for (Index g = before_split; g < codes_.rows(); ++g) {
      const Index end = split_ > 0 ? before_split : g + 1;
      Index h = 0;
      for (; h + kTogether <= end; h += kTogether) cross<kTogether>(g, h, weights, out, joint, pacer);
      for (; h + 2 <= end; h += 2) cross<2>(g, h, weights, out, joint, pacer);
      if (h < end) cross<1>(g, h, weights, out, joint, pacer);
    }
    for (Index a = 0; a < out.rows; ++a) {
      for (Index b = 0; b < a; ++b) out(b, a) = out(a, b);
      pacer.spend(a);
    }
  }

 private:
  /// Crosses pack g with kCount packs from h on.
  template <Index kCount, class Entry>
  void cross(Index g, Index h, const Entry* weights, Window<Entry> out, std::vector<Entry>& joint,
             Pacer& pacer) const {
    const MatrixOf<Index>& rows = packs_[g].slots;
    const Index first = starts_(packs_[g].first);
    const Index levels = starts_(packs_[g].end) - first;
    std::array<Index, kCount + 1> offsets{};  // The tables lie side by side.
    for (Index k = 0; k < kCount; ++k) offsets[k + 1] = offsets[k] + packs_[h + k].slots.rows();
    const Index width = offsets[kCount];
    joint.assign((rows.rows() + levels) * width, Entry{});

    Entry* cells = joint.data();
    const Index individuals = codes_.cols();
    const std::uint16_t* row_codes = codes_.row(g).data();
    const std::uint16_t* col_codes = codes_.row(h).data();
#pragma GCC unroll 4
    for (Index i = 0; i < individuals; ++i) {
      Entry* row = cells + row_codes[i] * width;
      const Entry weight = weights[i];
      for (Index k = 0; k < kCount; ++k) row[offsets[k] + col_codes[k * individuals + i]] += weight;
    }

    Entry* by_level = cells + rows.rows() * width;
    for (Index code = 0; code < rows.rows(); ++code) {
      for (const Index slot : rows.row(code)) {
        for (Index j = 0; j < width; ++j) by_level[(slot - first) * width + j] += cells[code * width + j];
      }
    }
    for (Index k = 0; k < kCount; ++k) {
      const MatrixOf<Index>& cols = packs_[h + k].slots;
      for (Index level = 0; level < levels; ++level) {
        for (Index j = 0; j < cols.rows(); ++j) {
          for (const Index slot : cols.row(j))
            out(first + level, slot) += by_level[level * width + offsets[k] + j];
        }
      }
    }
    pacer.spend(kCount * individuals + std::ssize(joint));
  }

  IndexVector starts_;
  Index split_;
  std::vector<Pack> packs_;
  Codes codes_;
};
}  // namespace inercia
