#pragma once

// What is needed to take a formula's mean over a piece of a cut cell.

#include "base/period.hpp"
#include "formula/enclosure.hpp"
#include "shape/space.hpp"

namespace nijimi::diffusion {

constexpr formula::Extent extent_within(const Bounds& bounds, const Period& period) {
  const auto& [lo, hi] = bounds;
  return {{lo[0], lo[1], lo[2], period.from}, {hi[0], hi[1], hi[2], period.to}};
}

// Some part of the most that it can be, or 0 if it has no bound.
inline double part_of_largest(double part, const formula::Program& program,
                              const formula::Extent& extent) {
  const double largest = formula::enclose(program, extent, 0).size();
  return largest < 1e30 ? part * largest : 0;
}

}  // namespace nijimi::diffusion
