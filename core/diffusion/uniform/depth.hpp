#pragma once

#include "parallel/kokkos.hpp"

namespace nijimi::diffusion {

// The most steps that this back end's tuned schedule takes in one pass: the halo's depth.
constexpr int tuned_depth(int dimensions) {
  if (NIJIMI_ON_HOST) return dimensions == 3 ? 4 : 16;
  if (NIJIMI_ON_CUDA) return dimensions == 3 ? 4 : dimensions == 2 ? 16 : 1;
  return 1;
}

}  // namespace nijimi::diffusion
