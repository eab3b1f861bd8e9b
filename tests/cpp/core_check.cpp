// Checks the C++ core without Python, for other processors and for ThreadSanitizer.
#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "inercia/cluster/linkage.hpp"
#include "inercia/factor/table_spectrum.hpp"
#include "inercia/resample/moment_scheme.hpp"
#include "inercia/resample/recording.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia {
namespace {
Watch quiet() {
  return Watch([](Count) {});
}

Matrix noise(Index rows, Index cols) {
  Stream stream(1, 2, 3);
  return Matrix::NullaryExpr(rows, cols, [&] { return stream.uniform() - 0.5; });
}

/// The total inertia and the first eigenvalue of tables with the same margins.
Matrix null_tables(Count count, Index threads, Watch& watch, Count enough = INT64_MAX) {
  const IndexVector rows{{30, 50, 20}};
  const IndexVector cols{{10, 40, 25, 25}};
  Matrix values = Matrix::Zero(count, 2);
  Pacer pacer(watch);
  const FixedMargins law(rows, cols, pacer);
  const Count done = simulate({7, 0, 0, count, threads}, CountTables(3, 4, law), TableSpectrum(3, 4, 1, 1),
                              {values, Vector::Constant(2, 0.1), enough}, watch)
                         .first;
  return values.topRows(done);
}

bool philox_gives_its_published_block() {
  return philox({}, {}) ==
         std::array<Word, 4>{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b};
}

bool two_rows_have_chi_square_over_n_as_their_eigenvalue() {
  const Matrix counts{{10, 5, 1}, {2, 6, 9}};
  const Matrix expected = counts.rowwise().sum() * counts.colwise().sum();
  LaneMatrix table(2, 3);
  for (Index cell = 0; cell < counts.size(); ++cell) table.row(0)[cell] = broadcast(counts(cell));
  Watch watch = quiet();
  Pacer pacer(watch);
  TableSpectrum spectrum(2, 3, 1, 1);
  const double inertia = (counts.array().square() / expected.array()).sum() - 1;
  return std::abs(spectrum.evaluate(table, pacer)[1][kLanes - 1] - inertia) < 1e-13;
}

bool chi_square_has_its_exact_mean_under_fixed_margins() {
  Watch watch = quiet();
  // Six degrees of freedom over n - 1, within four standard errors.
  return std::abs(null_tables(40'000, 4, watch).col(0).mean() - 6.0 / 99) < 7e-4;
}

bool threads_change_no_bit_and_no_early_stop() {
  Watch watch = quiet();
  const Matrix serial = null_tables(40'000, 1, watch, 500);
  const Matrix threaded = null_tables(40'000, 5, watch, 500);
  return serial.rows() < 40'000 && serial.rows() == threaded.rows() && serial == threaded;
}

bool an_interrupt_ends_every_thread() {
  Watch watch([](Count) { throw std::runtime_error("interrupted"); });
  try {
    null_tables(5'000'000, 4, watch);
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

bool products_and_triangles_agree_with_eigen() {
  const Matrix data = noise(90'000, 9);
  const Matrix centre = Matrix::Zero(1, 9);
  const Columns columns(data);
  Watch watch = quiet();
  const GroupedRows rows{&columns, {}, nullptr, &centre};
  const Matrix products = reduce_rows<CrossProducts>(rows, 3, watch)[0];
  const Matrix triangle = reduce_rows<Triangle>(rows, 3, watch)[0];
  return products.bottomRightCorner(9, 9).isApprox(data.transpose() * data, 1e-12) &&
         products.isApprox(triangle.transpose() * triangle, 1e-12);
}

bool ward_heights_add_up_to_the_sum_of_squares() {
  const Matrix points = noise(6000, 3);
  Watch watch = quiet();
  const Matrix tree = linkage_of_points(points, Vector::Ones(6000), Vector::Ones(3),
                                        {Metric::kEuclidean, 2, 2}, {Method::kWard, 4, &watch, [](Index) {}});
  const double squares = (points.rowwise() - points.colwise().mean()).squaredNorm();
  return std::abs(tree.col(2).squaredNorm() / 2 / squares - 1) < 1e-12;
}
}  // namespace
}  // namespace inercia

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the check.
  using namespace inercia;
  constexpr std::array kChecks{philox_gives_its_published_block,
                               two_rows_have_chi_square_over_n_as_their_eigenvalue,
                               chi_square_has_its_exact_mean_under_fixed_margins,
                               threads_change_no_bit_and_no_early_stop,
                               an_interrupt_ends_every_thread,
                               products_and_triangles_agree_with_eigen,
                               ward_heights_add_up_to_the_sum_of_squares};
  int failures = 0;
  for (std::size_t check = 0; check < kChecks.size(); ++check) {
    const bool holds = kChecks[check]();
    std::printf("check %zu %s\n", check + 1, holds ? "holds" : "FAILS");
    failures += holds ? 0 : 1;
  }
  return failures;
}
