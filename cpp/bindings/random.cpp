#include "bindings/bindings.hpp"

namespace inercia::bindings {
void bind_random(py::module_& /*m*/) {}
}  // namespace inercia::bindings
