#pragma once

#include "case/value_reader.hpp"
#include "diffusion/case.hpp"

namespace nijimi::diffusion {

// [grid], after any labels. A grid that is to be laid gets only its size.
void read_geometry(const Entry& entry, const ValueReader& values, DiffusionCase& problem);

// Of the next [[material]]: where it lies, and unless it is held, ambient or void, what it is.
Region read_region(const Entry& entry, ValueReader& values, const DiffusionCase& problem);
void read_solid(const Entry& entry, ValueReader& values, const DiffusionCase& problem,
                Material& material);

}  // namespace nijimi::diffusion
