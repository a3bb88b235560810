#pragma once

#include "model/field_info.hpp"

namespace nijimi::atmosphere {

// Of moist air, in the order of Quantity.
const FieldTable& shown_fields();

// In the order of State.
inline constexpr std::array state_names{"mass",       "heat",        "momentum_x", "momentum_y",
                                        "momentum_z", "vapour_mass", "cloud_mass", "rain_mass"};

}  // namespace nijimi::atmosphere
