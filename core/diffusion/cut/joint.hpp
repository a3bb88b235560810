#pragma once

#include "diffusion/cut/cell_contents.hpp"
#include "diffusion/cut/link.hpp"

namespace nijimi::diffusion {

// Where a way enters or leaves a material, and the part of the whole fall in u that lies before it.
// On the way to a skin, it is instead the resistance that lies after it.
struct Mark {
  int material;
  Point at;
  double part;
  bool is_sure = true;  // the way meets the surface squarely, and between its ends
};

// Across one face, from the lower cell to the upper one.
struct Joint {
  Link link;
  double conductance = 0;  // with tables at their largest, over the mean cell's volume
  double open_area = 0;    // that is solid on both sides
  std::vector<Mark> marks;
};

// Both cells are solved for.
Joint joint_between(const DiffusionCase& problem, const CellContents& lower,
                    const CellContents& upper, int axis);

}  // namespace nijimi::diffusion
