#pragma once

#include <cstdint>
#include <vector>

#include "diffusion/cut/cut_plan.hpp"
#include "grid/local_grid.hpp"

namespace nijimi::diffusion {

// What the cells of a block and its neighbours hold, on the host.
struct MaterialMap {
  HostArray<std::uint8_t> material;  // by offset; beyond a wall, one past the last material
  CutPlan cuts;
  bool has_irregular_cells = false;      // on any rank
  std::vector<double> volumes_in_block;  // by material, in mean cells
  std::vector<double> volumes;           // the same over all ranks, in cubic metres
  std::vector<std::string> notes;

  // Refuses a region that has no part in the grid.
  MaterialMap(const DiffusionCase& problem, const LocalGrid& local);

 private:
  MaterialMap(const DiffusionCase& problem, const LocalGrid& local, const Mosaic& mosaic);
};

}  // namespace nijimi::diffusion
