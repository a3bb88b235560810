#pragma once

#include <cstdint>
#include <vector>

#include "case/diffusion_case.hpp"
#include "grid/layout.hpp"

namespace nijimi::diffusion {

// Which material each cell of a block and its neighbours has, on the host, by offset.
// Beyond a wall it is one past the last material.
struct Painting {
  std::vector<std::uint8_t> material;
  std::vector<double> cells_in_block;  // by material

  // Refuses a material that covers no cell.
  Painting(const DiffusionCase& problem, const Layout& layout);
};

}  // namespace nijimi::diffusion
