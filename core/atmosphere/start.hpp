#pragma once

#include "atmosphere/dynamics/stepper.hpp"
#include "atmosphere/sampling.hpp"

namespace nijimi::atmosphere {

// How many cells the host works on at a time.
inline Count cells_per_slab(const Box& block) {
  return std::clamp<Count>(block.count() / 16, 1 << 14, 1 << 20);
}

// Fills in the base state and the initial one.
template <class Real>
void set_start(const Domain& domain, const BaseProfile& profile, const BaseSampler& sampler,
               Storage<Real>& storage, Stepper<Real>& stepper);

}  // namespace nijimi::atmosphere
