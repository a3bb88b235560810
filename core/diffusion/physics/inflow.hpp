#pragma once

#include <vector>

#include "base/sum.hpp"

namespace nijimi::diffusion {

// Heat that has entered one rank's cells, over the mean cell's volume.
struct Inflow {
  Flows all;                       // with what sources have made
  std::vector<double> by_patch{};  // as far as it goes

  void join(const Inflow& other) {
    all.join(other.all);
    by_patch.resize(std::max(by_patch.size(), other.by_patch.size()));
    for (std::size_t n = 0; n < other.by_patch.size(); ++n) by_patch[n] += other.by_patch[n];
  }
};

}  // namespace nijimi::diffusion
