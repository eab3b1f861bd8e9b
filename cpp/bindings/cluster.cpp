#include "bindings/bindings.hpp"

namespace inercia::bindings {
void bind_cluster(py::module_& /*m*/) {}
}  // namespace inercia::bindings
