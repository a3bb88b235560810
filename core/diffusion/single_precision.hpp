#pragma once

// What keeps single precision honest. A float drops any change under 6e-8 of its value.

#include "diffusion/physics.hpp"
#include "model/model.hpp"

namespace nijimi::diffusion {

// The error that passes, beside the range of u.
inline constexpr double single_tolerance = 1e-4;
// Even if each of these loses all that it can, that is within the tolerance.
inline constexpr Count steps_that_cannot_stall = 2000;

// What u is measured from, so that 300.001 K keeps its digits. It is 0 unless u starts far from 0.
double reference_for_single(const DiffusionCase& problem);

// A bound on the error if changes have become too small to count, from a run's last step.
double error_from_stalling(const Physics& physics, const Field<float>& before,
                           const Field<float>& after, const Clock& clock);

}  // namespace nijimi::diffusion
