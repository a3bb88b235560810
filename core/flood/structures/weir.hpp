#pragma once

#include "flood/surface/shallow_water.hpp"

namespace nijimi::flood {

// Honma's overflow law, per metre of bank, for heads over the crest with high ≥ low ≥ 0. The flow
// is free until the tailwater is two thirds of the head, and then drowned.
NIJIMI_INLINE double weir_flow(double high, double low) {
  return 3 * low <= 2 * high ? 0.35 * high * std::sqrt(2 * gravity * high)
                             : 0.91 * low * std::sqrt(2 * gravity * (high - low));
}

}  // namespace nijimi::flood
