#include "bindings/plan.hpp"
#include "inercia/resample/recording.hpp"
#include "inercia/resample/table_schemes.hpp"

namespace inercia::bindings {
namespace {
/// Keeps the drawn table itself.
struct Cells {
  Index cells;

  [[nodiscard]] Index size() const { return cells; }
  [[nodiscard]] std::span<const Lanes> evaluate(const LaneMatrix& table, Pacer& /*pacer*/) const {
    return {table.row(0), static_cast<std::size_t>(cells)};
  }
};

template <class MakeSampler>
void draw_tables(const PlanTuple& plan, Index cells, MatrixOutput out, const MakeSampler& make_sampler) {
  run_unlocked([&](Watch& watch) {
    Pacer pacer(watch);
    const CountTables tables(1, cells, make_sampler(pacer));
    simulate(as_plan(plan), tables, Cells{cells}, {out, Vector::Zero(cells), INT64_MAX}, watch);
  });
}

/// The weights are copied, since the rounding of Eigen's sum over a view depends on its address.
void multinomial_draws(const PlanTuple& plan, Count total, const Vector& weights, int method,
                       MatrixOutput out) {
  draw_tables(plan, weights.size(), out, [&](Pacer& pacer) {
    return SharedMultinomial(total, weights, pacer, static_cast<Multinomial::Method>(method));
  });
}

void fixed_margin_draws(const PlanTuple& plan, IndexView rows, IndexView columns, int method,
                        MatrixOutput out) {
  draw_tables(plan, rows.size() * columns.size(), out, [&](Pacer& pacer) {
    return FixedMargins(rows, columns, pacer, static_cast<FixedMargins::Method>(method));
  });
}

void random_words(Word seed, Word stream, Word index,
                  Eigen::Ref<Eigen::Matrix<Word, Eigen::Dynamic, 1>> out) {
  Stream generator(seed, stream, index);
  for (Word& word : out) word = generator.next();
}

void bind_random(py::module_& m) {
  m.def("multinomial_draws", &multinomial_draws, py::arg("plan"), py::arg("total"), array("weights"),
        py::arg("method"), array("out"));
  m.def("fixed_margin_draws", &fixed_margin_draws, py::arg("plan"), array("rows"), array("columns"),
        py::arg("method"), array("out"));
  m.def("random_words", &random_words, py::arg("seed"), py::arg("stream"), py::arg("index"), array("out"));
}

const Binder binder(bind_random);
}  // namespace
}  // namespace inercia::bindings
