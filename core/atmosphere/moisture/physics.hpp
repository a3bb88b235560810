#pragma once

#include "atmosphere/storage.hpp"

namespace nijimi::atmosphere {

// Runs the case's scheme for clouds on each column of the present state.
template <class Real>
void apply_physics(const Domain& domain, Storage<Real>& storage, double seconds);

}  // namespace nijimi::atmosphere
