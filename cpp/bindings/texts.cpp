#include "inercia/base/texts.hpp"

#include <pybind11/numpy.h>
#include <pybind11/typing.h>

#include <optional>
#include <tuple>

#include "bindings/bindings.hpp"
#include "inercia/base/numerals.hpp"

namespace inercia::bindings {
namespace {
template <class Value>
using Array = py::array_t<Value, py::array::c_style>;
/// A piece of an Arrow column of text: its bytes, its offsets, and unless none is missing a flag for each
/// cell.
using Chunk = std::tuple<Array<std::uint8_t>, Array<std::int64_t>, std::optional<Array<bool>>>;

std::size_t count_texts(const std::vector<Chunk>& chunks) {
  py::ssize_t rows = 0;
  for (const auto& [bytes, offsets, present] : chunks) {
    require(offsets.size() > 0 && (!present || present->size() == offsets.size() - 1),
            "need an offset and a flag for each text");
    rows += offsets.size() - 1;
  }
  require(rows < (py::ssize_t{1} << 31), "need under 2^31 texts");
  return rows;
}

/// Calls `use(text, readable bytes, row)` without the GIL, for each text that is not missing.
template <class Use>
void for_each_text(const std::vector<Chunk>& chunks, const Use& use) {
  const py::gil_scoped_release unlocked;
  std::int64_t row = 0;
  for (const auto& [bytes, offsets, present] : chunks) {
    const std::string_view all(reinterpret_cast<const char*>(bytes.data()),
                               static_cast<std::size_t>(bytes.size()));
    const std::int64_t* starts = offsets.data();
    const bool* flags = present ? present->data() : nullptr;
    for (py::ssize_t i = 0, count = offsets.size() - 1; i < count; ++i, ++row) {
      if (flags != nullptr && !flags[i]) continue;
      const std::string_view rest = all.substr(static_cast<std::size_t>(starts[i]));  // Checks the offset.
      use(rest.substr(0, static_cast<std::size_t>(starts[i + 1]) - static_cast<std::size_t>(starts[i])),
          rest.size(), row);
    }
  }
}

Array<std::int64_t> first_of_each_text(const std::vector<Chunk>& chunks, std::size_t expected) {
  require(expected <= count_texts(chunks), "cannot expect more texts than there are");
  FirstOccurrences finder(expected);
  for_each_text(chunks, [&](auto... cell) { finder.add(cell...); });
  const std::vector<std::int64_t> firsts = std::move(finder).finish();
  return Array<std::int64_t>(std::ssize(firsts), firsts.data());
}

std::pair<Array<std::int32_t>, std::vector<std::string_view>> number_texts(const std::vector<Chunk>& chunks) {
  Array<std::int32_t> numbers(static_cast<py::ssize_t>(count_texts(chunks)));
  const std::span<std::int32_t> cells(numbers.mutable_data(), numbers.size());
  std::ranges::fill(cells, -1);
  FirstOccurrences finder(0);
  for_each_text(chunks, [&](std::string_view text, std::size_t readable, std::int64_t row) {
    cells[row] = static_cast<std::int32_t>(finder.number(text, readable, row));
  });
  return {numbers, finder.sort(cells)};
}

py::typing::List<py::str> numerals_by_row(const py::array_t<double>& matrix) {
  const auto cells = matrix.unchecked<2>();
  py::typing::List<py::str> lines;
  std::string line;
  for (py::ssize_t i = 0; i < cells.shape(0); ++i) {
    line.clear();
    for (py::ssize_t j = 0; j < cells.shape(1); ++j) {
      if (j > 0) line += ',';
      append_numeral(line, cells(i, j));
    }
    lines.append(line);
  }
  return lines;
}

std::size_t leading_zeros(const Array<std::uint8_t>& bytes, std::uint8_t separator) {
  const py::gil_scoped_release unlocked;
  return count_leading_zeros(bytes.data(), static_cast<std::size_t>(bytes.size()), separator);
}

void bind_texts(py::module_& m) {
  m.def("first_of_each_text", &first_of_each_text);
  m.def("number_texts", &number_texts);
  m.def("numerals_by_row", &numerals_by_row);
  m.def("count_leading_zeros", &leading_zeros);
}

const Binder binder(bind_texts);
}  // namespace
}  // namespace inercia::bindings
