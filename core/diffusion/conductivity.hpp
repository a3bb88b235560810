#pragma once

#include "case/diffusion_case.hpp"

namespace nijimi::diffusion {

// Linear between the rows, and clamped at the ends.
constexpr double look_up(const TablePoint* table, int rows, double u) {
  if (!(u > table[0].u)) return table[0].conductivity;
  if (u >= table[rows - 1].u) return table[rows - 1].conductivity;
  int low = 0;
  for (int high = rows - 1; high - low > 1;) {
    const int middle = (low + high) / 2;
    (table[middle].u <= u ? low : high) = middle;
  }
  const TablePoint a = table[low];
  const TablePoint b = table[low + 1];
  return a.conductivity + (b.conductivity - a.conductivity) * ((u - a.u) / (b.u - a.u));
}

// Two half cells in series.
constexpr double harmonic_mean(double a, double b) {
  return a == b ? a : 2 * (std::min(a, b) * (std::max(a, b) / (a + b)));
}

}  // namespace nijimi::diffusion
