#include "bindings/bindings.hpp"

namespace inercia::bindings {
void bind_resample(py::module_& /*m*/) {}
}  // namespace inercia::bindings
