#include "bindings/bindings.hpp"

namespace inercia::bindings {
void bind_factor(py::module_& /*m*/) {}
}  // namespace inercia::bindings
