#pragma once
#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace inercia {
/// Appends the shortest text that reads back as a finite `value`, in the form that Python's repr gives it.
inline void append_numeral(std::string& text, double value) {
  const double size = std::abs(value);
  const bool fixed = size == 0 || (1e-4 <= size && size < 1e16);
  std::array<char, 32> digits{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, format).ptr);
  if (fixed && value == std::trunc(value)) text += ".0";
}
}  // namespace inercia
