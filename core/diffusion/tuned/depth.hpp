#pragma once

// The most steps that this back end's temporal blocking takes in one pass.

namespace nijimi::diffusion {

constexpr int uniform_depth(int dimensions) {
  if (NIJIMI_ON_HOST) return dimensions == 3 ? 8 : 24;

  return dimensions == 3 ? 4 : 16;
}

constexpr int mixed_depth(int dimensions) {
  if (NIJIMI_ON_HOST) return dimensions == 3 ? 4 : 16;

  return dimensions == 3 ? 2 : 8;
}

}  // namespace nijimi::diffusion
