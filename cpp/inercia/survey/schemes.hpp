// Schemes that draw one Burt table, or one part of it, in each lane.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "inercia/random/shuffle.hpp"
#include "inercia/resample/replicate_weights.hpp"
#include "inercia/survey/burt.hpp"

namespace inercia {
/// A sample to resample. With a `split` above 0, it is the table of the questions before it by the others.
struct Survey {
  Codes codes;
  Questions questions;
  Index split;
};

/// Reweights the individuals.
class WeightedBurt {
 public:
  /// Both must outlive the scheme.
  WeightedBurt(const Survey& survey, const SurveyDesign& design, Pacer& pacer)
      : weights_(design, pacer),
        packed_(std::make_shared<PackedAnswers>(CodesView<std::uint16_t>(survey.codes), survey.questions,
                                                survey.split)),
        burt_(survey.questions.slots(), survey.questions.slots()) {}

  [[nodiscard]] Count cost() const { return packed_->cost(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    drawn_ = weights_.draw(batch, pacer).row(0);
    packed_->burt(drawn_, burt_.all(), joint_, pacer);
    return burt_;
  }

  /// The latest weights. The design may have more rows than the survey: those are left to the caller.
  [[nodiscard]] const Lanes* weights() const { return drawn_; }

 private:
  ReplicateWeights weights_;
  std::shared_ptr<const PackedAnswers> packed_;
  LaneMatrix burt_;
  std::vector<Lanes> joint_;
  const Lanes* drawn_ = nullptr;
};

/// Shuffles each question on its own, or those before the split together. Answers move only between
/// individuals who left the same ones out, so that non-response stays where it is.
class ShuffledBurt {
 public:
  /// `survey` must outlive the scheme.
  ShuffledBurt(const Survey& survey, Pacer& pacer)
      : survey_(&survey),
        shuffled_(survey.codes),
        packed_(CodesView<std::uint16_t>(survey.codes), survey.questions, survey.split),
        ones_(survey.codes.cols(), 1.0),
        table_(survey.questions.slots(), survey.questions.slots()),
        burt_(table_.rows(), table_.cols()) {
    require(survey.codes.cols() <= INT32_MAX, "too many individuals to shuffle");
    auto decks = std::make_shared<std::vector<Deck>>();
    if (survey.split > 0) add_decks(*decks, 0, survey.split, pacer);
    for (Index q = 0; survey.split == 0 && q < survey.codes.rows(); ++q) add_decks(*decks, q, q + 1, pacer);
    decks_ = decks;
  }

  [[nodiscard]] Count cost() const { return packed_.cost(); }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      for (const Deck& deck : *decks_) deal(deck, stream, pacer);
      packed_.pack(CodesView<std::uint16_t>(shuffled_));
      packed_.burt(ones_.data(),
                   Window<double>{table_.data(), table_.rows(), table_.cols(), table_.cols(), 1}, joint_,
                   pacer);
      for (Index i = 0; i < table_.size(); ++i) burt_.row(0)[i][lane] = table_(i);
    }
    return burt_;
  }

 private:
  /// Individuals among whom the answers to some questions are dealt again.
  struct Deck {
    Index first, end;
    std::vector<std::int32_t> individuals;
  };

  void add_decks(std::vector<Deck>& decks, Index first, Index end, Pacer& pacer) const {
    std::map<std::vector<Index>, std::vector<std::int32_t>> by_missing;
    std::vector<Index> missing;
    for (std::int32_t i = 0; i < survey_->codes.cols(); ++i) {
      missing.clear();
      for (Index q = first; q < end; ++q) {
        if (std::cmp_greater_equal(survey_->codes(q, i), survey_->questions.answered(q)))
          missing.push_back(q);
      }
      by_missing[missing].push_back(i);
      pacer.spend(16);
    }
    for (auto& [pattern, individuals] : by_missing) decks.push_back({first, end, std::move(individuals)});
  }

  void deal(const Deck& deck, Stream& stream, Pacer& pacer) {
    const std::int32_t* individuals = deck.individuals.data();
    order_ = deck.individuals;
    shuffle(order_, stream, pacer);
    for (Index q = deck.first; q < deck.end; ++q) {
      const std::uint16_t* from = survey_->codes.row(q).data();
      std::uint16_t* to = shuffled_.row(q).data();
      for (std::size_t i = 0; i < order_.size(); ++i) to[individuals[i]] = from[order_[i]];
    }
  }

  const Survey* survey_;
  std::shared_ptr<const std::vector<Deck>> decks_;
  Codes shuffled_;
  PackedAnswers packed_;
  std::vector<double> ones_, joint_;
  std::vector<std::int32_t> order_;
  Matrix table_;
  LaneMatrix burt_;
};

/// Reweights the individuals if there is a design, and otherwise shuffles them. Gives the whole Burt table,
/// or only the slots `rows` by the slots `cols`.
class SurveyTables {
 public:
  SurveyTables(const Survey& survey, const std::optional<SurveyDesign>& design, IndexView rows,
               IndexView cols, Pacer& pacer)
      : source_(design ? Source(WeightedBurt(survey, *design, pacer)) : Source(ShuffledBurt(survey, pacer))),
        rows_(rows),
        cols_(cols),
        part_(rows.size(), cols.size()) {}

  [[nodiscard]] Count cost() const {
    return std::visit([](const auto& source) { return source.cost(); }, source_);
  }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const LaneMatrix& burt = *std::visit([&](auto& source) { return &source.draw(batch, pacer); }, source_);
    if (rows_.size() == 0) return burt;
    for (Index i = 0; i < rows_.size(); ++i) {
      for (Index j = 0; j < cols_.size(); ++j) part_(i, j) = burt(rows_(i), cols_(j));
    }
    return part_;
  }

 private:
  using Source = std::variant<WeightedBurt, ShuffledBurt>;

  Source source_;
  IndexVector rows_, cols_;
  LaneMatrix part_;
};
}  // namespace inercia
