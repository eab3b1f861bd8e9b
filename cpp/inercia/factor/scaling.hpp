// Classical scaling without its matrix: the squares of the user's dissimilarities are multiplied where they
// lie, and centred implicitly. Only the part above the diagonal is read, once for each block of vectors.
#pragma once
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "inercia/base/threads.hpp"
#include "inercia/linalg/cross_product.hpp"

namespace inercia {
/// Square or condensed. Off the diagonal, a dissimilarity d stands for the square (d + shift)^2 + offset.
template <class Scalar>
struct Dissimilarities {
  const Scalar* values;
  Index size;
  bool square;
  double shift, offset;

  /// Where entry (i, j) lies, for i < j.
  [[nodiscard]] const Scalar* at(Index i, Index j) const {
    return values + ((square ? i * size : i * (2 * size - i - 3) / 2 - 1) + j);
  }

  [[nodiscard]] static Lanes load_lanes(const Scalar* source) {
    Lanes loaded;
    for (Index lane = 0; lane < kLanes; ++lane) loaded[lane] = source[lane];
    return loaded;
  }
};

/// Multiplies a block of vectors by the symmetric matrix of squares. O(size^2) time, O(size) memory.
template <class Scalar>
class SquaresProduct {
 public:
  static constexpr Index kBlock = CrossProductOperator::kBlock;

  SquaresProduct(Dissimilarities<Scalar> given, Index threads, Watch& watch)
      : given_(given),
        threads_(threads),
        watch_(&watch),
        parts_(std::clamp<Index>(given.size / 512, 1, 16), Matrix(kBlock, given.size)) {}

  /// The rows are cut into parts of equal area by their number alone, so threads change no bit.
  Matrix times(const Matrix& vectors) {
    const Index parts = std::ssize(parts_);
    const auto start = [&](Index part) {
      return given_.size - static_cast<Index>(given_.size * std::sqrt(1 - static_cast<double>(part) / parts));
    };
    parallel_for(parts, threads_, *watch_, [&](Index part) {
      Pacer pacer(*watch_);
      parts_[part].setZero();
      for (Index first = start(part); first < start(part + 1); first += kGroup) {
        add_group(first, std::min(first + kGroup, start(part + 1)), vectors, parts_[part]);
        pacer.spend(kGroup * (given_.size - first));
      }
    });
    for (Index part = 1; part < parts; ++part) parts_[0] += parts_[part];
    return parts_[0];
  }

 private:
  static constexpr Index kPairs = 4;  // Of rows, which share a panel of the vectors while it is in the cache.
  static constexpr Index kGroup = 2 * kPairs;
  static constexpr Index kPanel = 64;  // Columns.
  using Sums = std::array<std::array<Lanes, kBlock>, 2>;

  void add_group(Index first, Index last, const Matrix& in, Matrix& out) const {
    const Index pairs = (last - first) / 2;
    const Index whole = last + (given_.size - last) / kLanes * kLanes;
    std::array<Sums, kPairs> sums{};
    for (Index begin = last; begin < whole; begin += kPanel) {
      for (Index pair = 0; pair < pairs; ++pair) {
        add_pair(first + 2 * pair, begin, std::min(begin + kPanel, whole), in, out, sums[pair]);
      }
    }
    for (Index i = first; i < last; ++i) {
      const bool paired = i < first + 2 * pairs;
      add_cells(i, i + 1, paired ? last : whole, in, out);
      add_cells(i, whole, given_.size, in, out);
      for (Index b = 0; b < kBlock && paired; ++b)
        out(b, i) += sum(sums[(i - first) / 2][(i - first) % 2][b]);
    }
  }

  void add_cells(Index i, Index begin, Index end, const Matrix& in, Matrix& out) const {
    for (Index j = begin; j < end; ++j) {
      const double shifted = *given_.at(i, j) + given_.shift;
      const double square = shifted * shifted + given_.offset;
      for (Index b = 0; b < kBlock; ++b) {
        out(b, i) += square * in(b, j);
        out(b, j) += square * in(b, i);
      }
    }
  }

  [[gnu::noinline]] void add_pair(Index i, Index begin, Index end, const Matrix& in, Matrix& out,
                                  Sums& totals) const {
    const std::array rows{given_.at(i, begin), given_.at(i + 1, begin)};
    const Lanes shift = broadcast(given_.shift);
    const Lanes offset = broadcast(given_.offset);
    const Index stride = given_.size;
    const double* across = in.data() + begin;
    double* target = out.data() + begin;
    Sums own;
    for (Index b = 0; b < kBlock; ++b) {
      for (Index r = 0; r < 2; ++r) own[r][b] = broadcast(in(b, i + r));
    }
    Sums sums = totals;
    for (Index j = 0; j < end - begin; j += kLanes) {
      std::array<Lanes, 2> squares;
      for (Index r = 0; r < 2; ++r) {
        prefetch(rows[r] + j, 2 * kPanel * sizeof(Scalar));
        const Lanes shifted = given_.load_lanes(rows[r] + j) + shift;
        squares[r] = multiply_add(shifted, shifted, offset);
      }
      for (Index b = 0; b < kBlock; ++b) {
        const Lanes vector = in_register(load(across + b * stride + j));
        Lanes product = load(target + b * stride + j);
        for (Index r = 0; r < 2; ++r) {
          sums[r][b] = multiply_add(squares[r], vector, sums[r][b]);
          product = multiply_add(squares[r], own[r][b], product);
        }
        store(target + b * stride + j, product);
      }
    }
    totals = sums;
  }

  Dissimilarities<Scalar> given_;
  Index threads_;
  Watch* watch_;
  std::vector<Matrix> parts_;
};

/// P (factor R E R + ridge I) P, for `Lanczos`. E holds the squares, R the roots of the masses, and P takes
/// out the orthonormal rows of `removed`. The first of those is the roots, which centres E on both sides.
template <class Scalar>
class ScalingOperator {
 public:
  static constexpr Index kBlock = SquaresProduct<Scalar>::kBlock;

  /// `squares` and `removed` must outlive the operator.
  ScalingOperator(SquaresProduct<Scalar>& squares, const Matrix& removed, double factor, double ridge)
      : squares_(&squares),
        removed_(&removed),
        factor_(factor),
        ridge_(ridge),
        seen_(kWatched, removed.cols()),
        projection_(Eigen::MatrixXd::Zero(kWatched, kWatched)) {}

  [[nodiscard]] Index size() const { return removed_->cols(); }
  /// About the nanoseconds that `apply` takes.
  [[nodiscard]] double cost() const { return 0.2 * size() * size(); }

  void apply(MatrixView vectors, MatrixOutput products, Pacer& /*pacer*/) {
    const auto roots = removed_->row(0).array();
    Matrix kept = vectors;
    take_out(kept);
    Matrix result = squares_->times(kept.array().rowwise() * roots);
    result = factor_ * (result.array().rowwise() * roots) + ridge_ * kept.array();
    take_out(result);
    products = result;
    if (watched_ == kWatched) return;
    seen_.middleRows(watched_, kBlock) = vectors;
    watched_ += kBlock;
    for (Index b = 0; b < kBlock; ++b) {
      for (Index k = 0; k < watched_; ++k)
        projection_(watched_ - kBlock + b, k) = result.row(b).dot(seen_.row(k));
    }
  }

  /// The least Rayleigh quotient among the first vectors multiplied. The smallest eigenvalue is no larger.
  [[nodiscard]] double least_seen() const { return symmetric_eigenpairs(projection_).values.minCoeff(); }

 private:
  static constexpr Index kWatched = 12 * kBlock;  // So many come before any restart, and are orthonormal.

  void take_out(Matrix& vectors) const {
    for (Index b = 0; b < kBlock; ++b) {
      for (const auto& direction : removed_->rowwise())
        vectors.row(b) -= vectors.row(b).dot(direction) * direction;
    }
  }

  SquaresProduct<Scalar>* squares_;
  const Matrix* removed_;
  double factor_, ridge_;
  Index watched_ = 0;
  Matrix seen_;
  Eigen::MatrixXd projection_;
};

/// The most by which one side of a triangle is longer than the other two together. O(size^3 / 6) time.
template <class Scalar>
[[nodiscard]] double triangle_excess(const Dissimilarities<Scalar>& given, Index threads, Watch& watch) {
  constexpr Index kGroup = 4;  // Rows that share each reading of a later one.
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const Index size = given.size;
  Vector excesses = Vector::Constant((size + kGroup - 1) / kGroup, -kNone);
  parallel_for(excesses.size(), threads, watch, [&](Index task) {
    Pacer pacer(watch);
    double excess = -kNone;
    for (Index j = task * kGroup + 1; j + 1 < size; ++j) {
      // A row that does not come before j is replaced by the one that does.
      std::array<const Scalar*, kGroup> rows;
      for (Index r = 0; r < kGroup; ++r) rows[r] = given.at(std::min(task * kGroup + r, j - 1), j);
      std::array<Lanes, kGroup> gaps{};
      std::array<Lanes, kGroup> detours;
      detours.fill(broadcast(kNone));
      const auto compare = [&](Index k, const auto& read) {
        const Lanes other = read(given.at(j, k));
        for (Index r = 0; r < kGroup; ++r) {
          const Lanes own = read(rows[r] + (k - j));
          gaps[r] = max(gaps[r], abs(own - other));
          detours[r] = min(detours[r], own + other);
        }
      };
      Index k = j + 1;
      for (; k + kLanes <= size; k += kLanes)
        compare(k, [&](const Scalar* cell) { return given.load_lanes(cell); });
      for (; k < size; ++k) compare(k, [](const Scalar* cell) { return broadcast(*cell); });
      for (Index r = 0; r < kGroup; ++r) {
        const Lanes side = broadcast(*rows[r]);
        const Lanes most = max(gaps[r] - side, side - detours[r]);
        for (Index lane = 0; lane < kLanes; ++lane) excess = std::max(excess, most[lane]);
      }
      pacer.spend(kGroup * (size - j));
    }
    excesses(task) = excess;
  });
  return excesses.maxCoeff();
}
}  // namespace inercia
