#pragma once

// tuned_steps() and tuned_pass() for this back end.

#include "diffusion/uniform/reference.hpp"

#if NIJIMI_ON_HOST
#include "diffusion/uniform/cpu_wavefront.hpp"
#else
#if NIJIMI_ON_CUDA
#include "diffusion/uniform/gpu_planes.hpp"
#include "diffusion/uniform/gpu_strips.hpp"
#endif

namespace nijimi::diffusion {

#if NIJIMI_ON_CUDA
template <class Update>
using TunedTeam =
    std::conditional_t<Update::dimensions == 3, PlaneTeam<Update>, StripTeam<Update> >;
#endif

template <class Update>
int tuned_steps([[maybe_unused]] const Pass<Update>& pass, [[maybe_unused]] int wanted) {
  int steps = 1;
#if NIJIMI_ON_CUDA
  if constexpr (Update::dimensions > 1) steps = TunedTeam<Update>::steps_within(pass, wanted);
#endif
  return std::max(steps, 1);
}

template <class Update>
void tuned_pass(const Pass<Update>& pass) {
#if NIJIMI_ON_CUDA
  if constexpr (Update::dimensions > 1) {
    if (pass.steps > 1) return TunedTeam<Update>::launch(pass);
  }
#endif
  reference_pass(pass);
}

}  // namespace nijimi::diffusion
#endif
