#include "inercia/base/texts.hpp"

#include <pybind11/numpy.h>

#include <optional>
#include <tuple>

#include "bindings/bindings.hpp"

namespace inercia::bindings {
namespace {
template <class Value>
using Array = py::array_t<Value, py::array::c_style>;
/// A piece of an Arrow column of text: its bytes, its offsets, and unless none is missing a flag for each
/// cell.
using Chunk = std::tuple<Array<std::uint8_t>, Array<std::int64_t>, std::optional<Array<bool>>>;

Array<std::int64_t> first_of_each_text(const std::vector<Chunk>& chunks, std::size_t expected) {
  py::ssize_t rows = 0;
  for (const auto& [bytes, offsets, present] : chunks) {
    require(offsets.size() > 0 && (!present || present->size() == offsets.size() - 1),
            "need an offset and a flag for each text");
    rows += offsets.size() - 1;
  }
  require(rows < (py::ssize_t{1} << 31) && std::cmp_less_equal(expected, rows), "need under 2^31 texts");
  std::vector<std::int64_t> firsts;
  {
    const py::gil_scoped_release unlocked;
    FirstOccurrences finder(expected);
    std::int64_t row = 0;
    for (const auto& [bytes, offsets, present] : chunks) {
      const std::string_view all(reinterpret_cast<const char*>(bytes.data()),
                                 static_cast<std::size_t>(bytes.size()));
      const std::int64_t* starts = offsets.data();
      const bool* flags = present ? present->data() : nullptr;
      for (py::ssize_t i = 0, count = offsets.size() - 1; i < count; ++i, ++row) {
        if (flags != nullptr && !flags[i]) continue;
        const std::string_view rest = all.substr(static_cast<std::size_t>(starts[i]));  // Checks the offset.
        finder.add(rest.substr(0, static_cast<std::size_t>(starts[i + 1] - starts[i])), rest.size(), row);
      }
    }
    firsts = std::move(finder).finish();
  }
  return Array<std::int64_t>(std::ssize(firsts), firsts.data());
}

std::size_t leading_zeros(const Array<std::uint8_t>& bytes, std::uint8_t separator) {
  const py::gil_scoped_release unlocked;
  return count_leading_zeros(bytes.data(), static_cast<std::size_t>(bytes.size()), separator);
}

void bind_texts(py::module_& m) {
  m.def("first_of_each_text", &first_of_each_text);
  m.def("count_leading_zeros", &leading_zeros);
}

const Binder binder(bind_texts);
}  // namespace
}  // namespace inercia::bindings
