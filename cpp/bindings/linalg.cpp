#include "bindings/bindings.hpp"

namespace inercia::bindings {
void bind_linalg(py::module_& /*m*/) {}
}  // namespace inercia::bindings
