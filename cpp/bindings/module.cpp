#include <new>
#include <system_error>

#include "bindings/bindings.hpp"
#include "inercia/base/lanes.hpp"

namespace {
/// pybind11 would say only "std::bad_alloc", or "Resource temporarily unavailable".
void explain_shortage(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const std::bad_alloc&) {
    py::set_error(PyExc_MemoryError,
                  "The memory ran out. Free some, lower n_jobs, or analyse fewer rows or columns.");
  } catch (const std::system_error&) {
    py::set_error(PyExc_MemoryError, "The system refused another thread. Lower n_jobs.");
  }
}
}  // namespace

PYBIND11_MODULE(INERCIA_MODULE, m) {
  py::register_local_exception_translator(explain_shortage);
  // Eigen blocks its products by the cache sizes, so fixing them gives the same bits on every processor.
  constexpr std::ptrdiff_t kKibibyte = 1024;
  Eigen::setCpuCacheSizes(32 * kKibibyte, 512 * kKibibyte, 8192 * kKibibyte);

  m.attr("LANES") = inercia::kLanes;
  using inercia::bindings::Binder;
  for (const Binder* binder = Binder::first; binder != nullptr; binder = binder->next) binder->bind(m);
}
