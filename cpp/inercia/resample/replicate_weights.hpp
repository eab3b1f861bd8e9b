// The bootstrap of a survey (Rao and Wu 1988): in each stratum of m units, draw m - 1 with replacement, and
// scale their weights by m / (m - 1). A unit is a cluster, or an individual if there are none.
#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "inercia/linalg/lane_matrix.hpp"
#include "inercia/random/multinomial.hpp"
#include "inercia/random/uniform_counts.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
struct SurveyDesign {
  Vector masses;  // Of each row, for one copy of its unit.
  IndexVector unit_of_row;
  IndexVector copies;        // How many identical units each one stands for.
  IndexVector stratum_ends;  // Units are numbered stratum by stratum.

  void check(Index rows) const {
    require(rows > 0 && masses.size() == rows && unit_of_row.size() == rows,
            "need a mass and a unit for each row");
    require((masses.array() > 1e-100 && masses.array() < 1e100).all(), "masses must be positive and finite");
    require(unit_of_row.minCoeff() >= 0 && unit_of_row.maxCoeff() < copies.size(),
            "a row's unit does not exist");
    require(copies.minCoeff() > 0 && copies.cast<double>().sum() <= kMaxTotal,
            "copies must be positive, and add up to at most 1e15");
    Index begin = 0;
    for (const Index end : stratum_ends) {
      require(begin < end && end <= copies.size() && copies.segment(begin, end - begin).sum() > 1,
              "a stratum needs two units or more");
      begin = end;
    }
    require(begin == copies.size(), "the strata must hold all the units");
  }

  /// What each row weighs for each time that its unit is drawn.
  [[nodiscard]] Vector drawn_masses() const {
    Vector factors(copies.size());
    Index begin = 0;
    for (const Index end : stratum_ends) {
      const Count units = copies.segment(begin, end - begin).sum();
      factors.segment(begin, end - begin).setConstant(units / (units - 1.0));
      begin = end;
    }
    return masses.cwiseProduct(factors(unit_of_row));
  }
};

/// How often each unit is drawn.
class UnitCounts {
 public:
  UnitCounts(const SurveyDesign& design, Pacer& pacer) : counts_(1, design.copies.size()) {
    auto strata = std::make_shared<std::vector<Stratum>>();
    Index begin = 0;
    for (const Index end : design.stratum_ends) {
      const IndexVector copies = design.copies.segment(begin, end - begin);
      Stratum& stratum = strata->emplace_back(Stratum{begin, copies.size(), copies.sum(), {}, {}});
      if (stratum.total > std::min<Count>(kMostCopies * stratum.units, kMostDirect)) {
        stratum.law.emplace(stratum.total - 1, Vector(copies.cast<double>()), pacer);
        drawn_.resize(std::max(std::ssize(drawn_), stratum.units));
      } else if (stratum.total > stratum.units) {
        for (Index unit = 0; unit < stratum.units; ++unit) {
          stratum.unit_of_copy.insert(stratum.unit_of_copy.end(), copies(unit),
                                      static_cast<std::int32_t>(unit));
        }
      }
      begin = end;
    }
    strata_ = strata;
  }

  [[nodiscard]] Count cost() const { return counts_.cols(); }

  /// One row, with a count for each unit.
  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    std::fill_n(counts_.row(0), counts_.cols(), Lanes{});
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      for (const Stratum& stratum : *strata_) {
        double* counts = reinterpret_cast<double*>(counts_.row(0) + stratum.first) + lane;
        if (stratum.law) {
          stratum.law->draw(stream, drawn_.data(), pacer);
          for (Index unit = 0; unit < stratum.units; ++unit) counts[unit * kLanes] = drawn_[unit];
        } else if (stratum.unit_of_copy.empty()) {
          for_each_uniform(stream, stratum.total, stratum.total - 1,
                           [counts](Index i) { ++counts[i * kLanes]; });
        } else {
          for_each_uniform(
              stream, stratum.total, stratum.total - 1,
              [counts, units = stratum.unit_of_copy.data()](Index i) { ++counts[units[i] * kLanes]; });
        }
        pacer.spend(4 * stratum.units);
      }
    }
    return counts_;
  }

 private:
  // Copies are drawn one by one while they are few, and while their counts stay in the cache.
  static constexpr Count kMostCopies = 4;
  static constexpr Count kMostDirect = 1 << 18;

  struct Stratum {
    Index first, units;
    Count total;
    std::vector<std::int32_t> unit_of_copy;
    std::optional<Multinomial> law;
  };

  std::shared_ptr<const std::vector<Stratum>> strata_;
  std::vector<Count> drawn_;
  LaneMatrix counts_;
};

class ReplicateWeights {
 public:
  /// `design` must outlive the scheme.
  ReplicateWeights(const SurveyDesign& design, Pacer& pacer)
      : design_(&design),
        masses_(std::make_shared<const Vector>(design.drawn_masses())),
        units_(design, pacer),
        weights_(1, design.masses.size()) {}

  [[nodiscard]] Count cost() const { return weights_.cols(); }

  /// One row, with a weight for each row of the data.
  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const LaneMatrix& counts = units_.draw(batch, pacer);
    for (Index i = 0; i < weights_.cols(); ++i)
      weights_(0, i) = (*masses_)(i)*counts(0, design_->unit_of_row(i));
    pacer.spend(kLanes * weights_.cols());
    return weights_;
  }

 private:
  const SurveyDesign* design_;
  std::shared_ptr<const Vector> masses_;
  UnitCounts units_;
  LaneMatrix weights_;
};
}  // namespace inercia
