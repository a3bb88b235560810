#pragma once

// The disturbed air at the start, worked out on the host.

#include "atmosphere/base_profile.hpp"
#include "atmosphere/domain.hpp"

namespace nijimi::atmosphere {

struct InitialAir {
  double denser, swelling;  // ρ′ and Θ′, over the base state's
  double vapour_part, cloud_part;
  std::array<double, 2> wind_change;  // on the lower faces
};

// For a box of whole columns, in the order of Box::position. Refuses air that cannot be.
std::vector<InitialAir> initial_air(const Domain& domain, const BaseProfile& profile,
                                    const Box& columns);

}  // namespace nijimi::atmosphere
