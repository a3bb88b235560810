#pragma once

#include "parallel/kokkos.hpp"

namespace nijimi::diffusion {

// The most steps that this back end's tuned schedule takes in one pass: the halo's depth.
// On a GPU, a deeper pass has a longer run-up, which only a large block pays for.
constexpr int tuned_depth(int dimensions, Count cells_per_rank = 0) {
  if (NIJIMI_ON_HOST) return dimensions == 3 ? 4 : 16;
  if (!NIJIMI_ON_CUDA || dimensions == 1) return 1;
  return dimensions == 3 ? 4 : cells_per_rank < 30'000'000 ? 16 : 20;
}

}  // namespace nijimi::diffusion
