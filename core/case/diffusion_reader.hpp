#pragma once

#include "case/diffusion_case.hpp"
#include "case/value_reader.hpp"

namespace nijimi {

// Reads [[material]], [boundary] and [initial] into a case that has its grid and time.
void read_diffusion(const Entry& root, ValueReader& values, DiffusionCase& problem);

}  // namespace nijimi
