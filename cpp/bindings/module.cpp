#include "bindings/bindings.hpp"
#include "inercia/base/lanes.hpp"

PYBIND11_MODULE(INERCIA_MODULE, m) {
  // Eigen blocks its products by the cache sizes, so fixing them gives the same bits on every processor.
  constexpr std::ptrdiff_t kKibibyte = 1024;
  Eigen::setCpuCacheSizes(32 * kKibibyte, 512 * kKibibyte, 8192 * kKibibyte);

  m.attr("LANES") = inercia::kLanes;
  using namespace inercia::bindings;
  bind_canonical(m);
  bind_cluster(m);
  bind_factor(m);
  bind_linalg(m);
  bind_random(m);
  bind_resample(m);
  bind_survey(m);
  bind_sparse(m);
  bind_trees(m);
}
