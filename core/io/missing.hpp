#pragma once

#include <cmath>

namespace nijimi::io {

// Whether programs write this number for "no data": all nines, or the end of a 16-bit integer.
inline bool is_usual_mark(double value) {
  const double size = std::abs(value);
  if (size < 99 || size > 1e10) return false;
  const double shortfall = std::pow(10, std::round(std::log10(size))) - size;
  for (const double nines : {1.0, 0.1, 0.01, 0.001}) {
    if (std::abs(shortfall - nines) < 0.05 * nines) return true;
  }
  return size == 32767 || value == -32768 || value == 65535 || size == 6999 || size == 7999 ||
         value == -8888 || value == -2147483648.0;
}

}  // namespace nijimi::io
