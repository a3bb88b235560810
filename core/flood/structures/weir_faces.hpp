#pragma once

#include "flood/structures/fittings.hpp"

namespace nijimi::flood {

// Lays levees, and the rivers that are narrower than a cell, on the faces that they cross. Returns
// the cells beside the middle of each breach. The breaches' settings must be the first ones.
// Refuses a levee or a breach that would do nothing.
std::vector<std::vector<Cell>> add_weirs(const Domain& domain, Fittings& fittings,
                                         std::vector<std::string>& notes);

}  // namespace nijimi::flood
