#include "bindings/bindings.hpp"
#include "inercia/base/lanes.hpp"

PYBIND11_MODULE(INERCIA_MODULE, m) {
  // Eigen blocks its products by the cache sizes, so fixing them gives the same bits on every processor.
  constexpr std::ptrdiff_t kKibibyte = 1024;
  Eigen::setCpuCacheSizes(32 * kKibibyte, 512 * kKibibyte, 8192 * kKibibyte);

  m.attr("LANES") = inercia::kLanes;
  using inercia::bindings::Binder;
  for (const Binder* binder = Binder::first; binder != nullptr; binder = binder->next) binder->bind(m);
}
