#pragma once

#include "diffusion/case.hpp"

namespace nijimi::diffusion {

// A stretch of an axis where the coarsest grid's cells are to be no wider than this.
struct Focus {
  double from, to;
  double width;
};

// What a case asks of the cells along one axis.
struct AxisNeeds {
  std::vector<double> faces;
  std::vector<Focus> foci;
};

// For a run to the time `horizon`.
std::array<AxisNeeds, 3> needs_of(const DiffusionCase& problem, double horizon);

}  // namespace nijimi::diffusion
