#pragma once

#include "diffusion/case.hpp"

namespace nijimi::diffusion {

// A graded grid of the case's size, with a face on each flat surface that lies across an axis. All
// refinements follow one smooth map, so that their errors fall in step.
Grid lay_grid(const DiffusionCase& problem, const Laying& laying);

}  // namespace nijimi::diffusion
