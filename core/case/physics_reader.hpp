#pragma once

#include "case/value_reader.hpp"

namespace nijimi {

// Reads [[material]], [boundary] and [initial] into a case that has its grid and time.
void read_physics(const Entry& root, ValueReader& values, Case& problem);

}  // namespace nijimi
