// The matrix that MCA decomposes, from a Burt table B with margins m and total n, for Q questions:
//   C(a, b) = (B(a, b) - m(a) m(b) / n) / (Q sqrt(m(a) m(b))), over the active slots.
// Its eigenvalues are those of the indicator analysis.
#pragma once
#include <algorithm>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/survey/answers.hpp"

namespace inercia {
template <class Entry>
class Association {
 public:
  /// With `between_answers`, only what links the answers to different questions is kept: the diagonal blocks
  /// are zero, and each question is centred among those who answered it, which takes non-response out.
  /// `questions` must outlive this.
  Association(const Questions& questions, IndexView active, bool between_answers)
      : questions_(&questions),
        active_(active),
        between_answers_(between_answers),
        margins_(questions.slots()),
        shares_(questions.slots()),
        sums_(questions.slots()),
        scales_(active.size()),
        masses_(active.size()) {
    questions.check_slots(active_);
  }

  [[nodiscard]] Index size() const { return active_.size(); }
  [[nodiscard]] Index question(Index k) const { return questions_->of_slot[active_(k)]; }
  [[nodiscard]] Index questions() const { return questions_->count(); }
  /// Of the active slots, in the latest table. They are 0 for a slot that nobody chose.
  [[nodiscard]] const std::vector<Entry>& masses() const { return masses_; }

  void compute(Window<const Entry> burt, Window<Entry> out, Pacer& pacer) {
    measure_margins(burt);
    for (Index k = 0; k < size(); ++k) {
      const Index q = question(k);
      if (k == 0 || q != question(k - 1)) sum_rows(burt, q);
      const Index a = active_(k);
      for (Index r = 0, l = 0; r < questions(); ++r) {
        const auto centred = [&](Index b) { return burt(a, b) - shares_[a] * sums_[b]; };
        Entry block{};
        for (Index b = questions_->starts(r); b < end(r); ++b) block += centred(b);
        const double keep = between_answers_ && r == q ? 0 : 1;
        for (; l < size() && question(l) == r; ++l) {
          out(k, l) = (centred(active_(l)) - shares_[active_(l)] * block) * scales_[k] * scales_[l] * keep;
        }
      }
      pacer.spend(4 * burt.cols);
    }
  }

 private:
  /// The end of the slots over which question q is centred.
  [[nodiscard]] Index end(Index q) const {
    return between_answers_ ? questions_->starts(q) + questions_->answered(q) : questions_->starts(q + 1);
  }

  void measure_margins(Window<const Entry> burt) {
    // Sums over the first question, since imputed answers do not leave the margins on the diagonal.
    std::ranges::fill(margins_, Entry{});
    for (Index a = 0; a < questions_->size(0); ++a) {
      for (Index b = 0; b < burt.cols; ++b) margins_[b] += burt(a, b);
    }
    Entry total{};
    for (Index q = 0; q < questions(); ++q) {
      Entry centred{};
      for (Index a = questions_->starts(q); a < end(q); ++a) centred += margins_[a];
      for (Index a = questions_->starts(q); a < questions_->starts(q + 1); ++a) {
        shares_[a] = margins_[a] * inverse_or_zero(centred);
        total += margins_[a];
      }
    }
    using inercia::sqrt;
    using std::sqrt;
    for (Index k = 0; k < size(); ++k) {
      const Entry inverse = inverse_or_zero(margins_[active_(k)] * static_cast<double>(questions()));
      scales_[k] = sqrt(inverse);
      masses_[k] = inverse > 0 ? margins_[active_(k)] * inverse_or_zero(total) : Entry{};
    }
  }

  void sum_rows(Window<const Entry> burt, Index q) {
    std::ranges::fill(sums_, Entry{});
    for (Index a = questions_->starts(q); a < end(q); ++a) {
      for (Index b = 0; b < burt.cols; ++b) sums_[b] += burt(a, b);
    }
  }

  const Questions* questions_;
  IndexVector active_;
  bool between_answers_;
  std::vector<Entry> margins_, shares_, sums_, scales_, masses_;
};
}  // namespace inercia
