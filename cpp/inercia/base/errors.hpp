#pragma once
#include <stdexcept>

namespace inercia {
/// Checks a precondition that callers can break. Python sees a ValueError.
inline void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}
}  // namespace inercia
