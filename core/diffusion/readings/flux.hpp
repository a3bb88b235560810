#pragma once

#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// By axis, the flow per area up it: in each cell, the mean over its two faces.
template <class Real>
std::vector<Field<Real>> find_fluxes(Physics& physics, const Field<Real>& u, double time);

}  // namespace nijimi::diffusion
