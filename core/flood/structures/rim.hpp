#pragma once

#include "flood/surface/domain.hpp"

namespace nijimi::flood {

// A face of a cell of land that has no data beyond it.
struct RimFace {
  Face face;
  double part = 1;  // the cosine between it and the edge, which a staircase of faces follows
  double sign = 1;  // 1 if outwards is to the right of its edge's line, and else −1
};

// This rank's faces, by the case's edge that they belong to. Refuses an edge that has none.
std::vector<std::vector<RimFace>> divide_rim(const Domain& domain);

}  // namespace nijimi::flood
