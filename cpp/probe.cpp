// Asks the processor which builds it can run. Compiled for the baseline, so that it loads anywhere.
#include <pybind11/pybind11.h>

namespace py = pybind11;

namespace {
py::list supported_isas() {
  py::list best_first;
#ifdef __x86_64__
  // These checks include the operating system's support for the wider registers.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  if (avx2 && avx512) best_first.append("avx512");
  if (avx2) best_first.append("avx2");
#endif
  best_first.append("baseline");
  return best_first;
}
}  // namespace

PYBIND11_MODULE(_probe, m) { m.def("supported_isas", &supported_isas); }
