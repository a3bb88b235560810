#pragma once

#include "flood/surface/stage.hpp"

namespace nijimi::flood {

// Gives each of the block's cells the direction of the higher ground beside it, from the ground
// within two cells. A wall that runs straight along the grid needs none.
void mark_banks(const Terrain& terrain, std::int32_t* marks);

}  // namespace nijimi::flood
