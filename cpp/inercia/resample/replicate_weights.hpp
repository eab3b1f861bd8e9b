// The bootstrap of a survey (Rao and Wu 1988): in each stratum of m units, draw m - 1 with replacement, and
// scale their weights by m / (m - 1). A unit is a cluster, or an individual if there are none.
#pragma once
#include <memory>
#include <vector>

#include "inercia/resample/table_schemes.hpp"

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
};

class ReplicateWeights {
 public:
  /// `design` must outlive the scheme.
  ReplicateWeights(const SurveyDesign& design, Pacer& pacer)
      : design_(&design), drawn_(kLanes * design.copies.size()), weights_(1, design.masses.size()) {
    auto shared = std::make_shared<Shared>();
    Vector factors(design.copies.size());
    Index begin = 0;
    for (const Index end : design.stratum_ends) {
      const IndexVector copies = design.copies.segment(begin, end - begin);
      shared->strata.emplace_back(copies.sum() - 1, Vector(copies.cast<double>()), pacer);
      factors.segment(begin, end - begin).setConstant(copies.sum() / (copies.sum() - 1.0));
      begin = end;
    }
    shared->masses = design.masses.cwiseProduct(factors(design.unit_of_row));
    shared_ = shared;
  }

  [[nodiscard]] Count cost() const { return weights_.cols(); }

  /// One row, with a weight for each row of the data.
  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const Index units = design_->copies.size();
    for (Index lane = 0; lane < kLanes; ++lane) {
      Stream stream = batch.stream(lane);
      Count* counts = drawn_.data() + lane * units;
      for (const Multinomial& stratum : shared_->strata) {
        stratum.draw(stream, counts, pacer);
        counts += stratum.cells();
      }
    }
    for (Index i = 0; i < weights_.cols(); ++i) {
      weights_(0, i) = shared_->masses(i) * gather_counts(drawn_.data() + design_->unit_of_row(i), units);
      pacer.spend(kLanes);
    }
    return weights_;
  }

 private:
  struct Shared {
    std::vector<Multinomial> strata;
    Vector masses;
  };

  const SurveyDesign* design_;
  std::shared_ptr<const Shared> shared_;
  Scratch<Count> drawn_;
  LaneMatrix weights_;
};
}  // namespace inercia
