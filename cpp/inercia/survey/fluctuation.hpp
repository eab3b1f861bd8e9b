// How far a replicate's matrix strays from a centre: the observed matrix for a bootstrap, and zero for a
// permutation. Either way the difference E is noise of the size that the sample has.
#pragma once
#include <span>
#include <utility>
#include <vector>

#include "inercia/factor/table_spectrum.hpp"
#include "inercia/linalg/lane_projection.hpp"
#include "inercia/survey/association.hpp"

namespace inercia {
/// The symmetric matrix of an MCA. Its strength is its largest eigenvalue.
class BurtMatrix {
 public:
  explicit BurtMatrix(Association<Lanes> association)
      : association_(std::move(association)),
        matrix_(association_.size(), association_.size()),
        eigen_(association_.size(), 1) {}

  const LaneMatrix& of(const LaneMatrix& burt, Pacer& pacer) {
    association_.compute(burt.all(), matrix_.all(), pacer);
    return matrix_;
  }

  Lanes strength(const LaneMatrix& noise, Lanes squares, Pacer& pacer) {
    eigen_.decompose(noise, sqrt(squares), pacer);  // The shift makes it positive semi-definite.
    return eigen_.eigenvalue(0) - sqrt(squares);
  }

 private:
  Association<Lanes> association_;
  LaneMatrix matrix_;
  LaneEigen eigen_;
};

/// The standardized residuals of a wide table. Their strength is their largest singular value.
class ResidualMatrix {
 public:
  ResidualMatrix(Index rows, Index cols, Geometry geometry)
      : spectrum_(rows, cols, 0, 0, std::move(geometry)), svd_(rows, 1) {}

  const LaneMatrix& of(const LaneMatrix& table, Pacer& pacer) {
    spectrum_.evaluate(table, pacer);
    return spectrum_.residuals();
  }

  Lanes strength(const LaneMatrix& noise, Lanes /*squares*/, Pacer& pacer) {
    svd_.decompose(noise, pacer);
    return sqrt(svd_.eigenvalue(0));
  }

 private:
  TableSpectrum spectrum_;
  LaneSvd svd_;
};

struct FluctuationRequest {
  Matrix centre;
  Matrix factors;      // On each cell of E.
  Matrix left, right;  // Orthonormal directions, in rows; there may be none.
  bool along;  // Measure left E right'. Otherwise project them out, and measure the squares and the strength.
};

template <class Source>
class Fluctuation {
 public:
  /// `request` must outlive the measure.
  Fluctuation(Source source, const FluctuationRequest& request)
      : source_(std::move(source)),
        request_(&request),
        projection_(request.left, request.right),
        noise_(request.centre.rows(), request.centre.cols()),
        half_(request.right.rows(), request.centre.rows()),
        values_(request.along ? request.left.rows() * request.right.rows() : 2) {}

  [[nodiscard]] Index size() const { return std::ssize(values_); }

  std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& pacer) {
    const Lanes* matrix = source_.of(table, pacer).row(0);
    const Index cells = request_->centre.size();
    for (Index i = 0; i < cells; ++i)
      noise_.row(0)[i] = (matrix[i] - request_->centre(i)) * request_->factors(i);
    if (request_->along) {
      const Index axes = half_.rows();
      multiply_rows(window(request_->right), noise_.all(), half_.all(), pacer);
      multiply_rows(window(request_->left), half_.all(), Window<Lanes>{values_.data(), axes, axes, axes, 1},
                    pacer);
      return values_;
    }
    const LaneMatrix& rest = half_.rows() > 0 ? projection_.remove(noise_, pacer) : noise_;
    values_[0] = dot(rest.row(0), rest.row(0), cells);
    values_[1] = source_.strength(rest, values_[0], pacer);
    return values_;
  }

 private:
  Source source_;
  const FluctuationRequest* request_;
  LaneProjection projection_;
  LaneMatrix noise_, half_;
  std::vector<Lanes> values_;
};
}  // namespace inercia
