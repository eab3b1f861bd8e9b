#pragma once
#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <utility>

#include "inercia/base/errors.hpp"
#include "inercia/base/types.hpp"
#include "inercia/base/watch.hpp"

namespace py = pybind11;

namespace inercia::bindings {
/// An array argument that must already have the right type and layout, so that no copy is hidden.
inline py::arg array(const char* name) { return py::arg(name).noconvert(); }

/// Returns `work(watch)`, run without the GIL. The watch raises pending signals, such as Ctrl-C, and
/// passes the steps done to `progress` unless that is None.
template <class Work>
auto run_unlocked(const Work& work, py::handle progress = Py_None) {
  Watch watch([progress](Count done) {
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(done);
  });
  const py::gil_scoped_release unlocked;
  return work(watch);
}

/// Each file of bindings defines one of these, which adds its functions to the module.
struct Binder {
  using Function = void (*)(py::module_&);

  explicit Binder(Function function) noexcept : bind(function), next(std::exchange(first, this)) {}

  static inline const Binder* first = nullptr;
  Function bind;
  const Binder* next;
};
}  // namespace inercia::bindings
